import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { restore } from '../../../server/workspace/checkpoints/rewind/restore.ts';
import { parentsOf, statEntry } from '../../../server/workspace/files/entries.ts';
import { tempFolder } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { contents, recorderFor, sh } from './support.ts';

// Few names, so that files, links, folders and repositories keep taking each other's places.
const step = fc.record({
  path: fc.array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/')),
  becomes: fc.constantFrom('file', 'file', 'program', 'link', 'nothing', 'repository', 'crowd'),
  text: fc.constantFrom('', 'a', 'b\r\n'),
});

const to = (path, becomes) => ({ path, becomes, text: 'a' });

function apply(tree, { path, becomes, text }) {
  const file = join(tree, path);
  for (const parent of parentsOf(path))
    if (statEntry(tree, parent)?.isDirectory() === false) rmSync(join(tree, parent));
  mkdirSync(dirname(file), { recursive: true });
  rmSync(file, { recursive: true, force: true });
  if (becomes === 'link') symlinkSync(text || '..', file);
  else if (becomes === 'repository')
    sh(
      tree,
      `git init -q ${path}; echo x > ${path}/x; git -C ${path} -c user.name=U -c user.email=u@localhost commit -qm x --allow-empty`,
    );
  else if (becomes === 'crowd') sh(tree, `mkdir ${path}; touch ${path}/{1..35}`);
  else if (becomes !== 'nothing') writeFileSync(file, text, { mode: becomes === 'file' ? 0o644 : 0o755 });
}

const filesOf = (tree) =>
  Object.entries(contents(tree)).filter(([path, what]) => what !== 'folder' && !path.includes('.git'));

test('whatever commands do, a rewind to any of them gives the files of that time', async (context) => {
  needs(context, 'git');
  const commands = fc.array(fc.array(step, { minLength: 1, maxLength: 3 }), { minLength: 2, maxLength: 4 });
  async function play([setUp, ...rest]) {
    const tree = tempFolder();
    const recorder = recorderFor(tree);
    for (const one of setUp) apply(tree, one);
    const states = [];
    for (const [epoch, steps] of rest.entries()) {
      states.push(filesOf(tree));
      const close = await recorder.watch({ conversation: 'c', epoch }, {}, () => epoch);
      for (const one of steps) apply(tree, one);
      await close();
    }
    // No rewind removes a repository's own folder, which could then stand in a file's way.
    sh(tree, 'find . -name .git -prune -exec rm -rf {} +');
    for (const [from, files] of [...states.entries()].reverse()) {
      const overwrite = new Set((await recorder.plan('c', from)).steps.map(({ path }) => path));
      await restore(recorder, { conversation: 'c', epoch: 100 - from }, from, overwrite, async () => {});
      expect(filesOf(tree)).toEqual(files);
    }
  }
  await fc.assert(fc.asyncProperty(commands, play), {
    seed: 4,
    numRuns: 15,
    endOnFailure: true,
    examples: [[[[to('a', 'file')], [to('a/a', 'repository')]]], [[[to('a/b', 'file')], [to('a', 'link')]]]],
  });
});
