import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { walk } from '../../../server/workspace/sandbox/walk.ts';
import { watchWorkspace } from '../../../server/workspace/watcher/watcher.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { contents } from '../checkpoints/support.ts';

beforeEach((context) => context.skip(process.platform !== 'linux', 'Only Linux has events.'));

async function watching(files) {
  const top = tempFolder(files);
  const subscription = watchWorkspace(top);
  const { tree } = await subscription.take();
  async function take() {
    const { paths, isComplete } = await subscription.take();
    return { paths: [...paths].sort(), isComplete };
  }
  return { top, tree, take };
}

const path = fc.array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
const ACTIONS = {
  write: (file, _, text) => writeFileSync(file, text, { flag: 'a' }),
  folder: (file) => mkdirSync(file, { recursive: true }),
  remove: (file) => rmSync(file, { recursive: true }),
  link: (file) => symlinkSync('/nowhere/at/all', file),
  move: renameSync,
  renew(file) {
    rmSync(file, { recursive: true });
    mkdirSync(file);
  },
};

test('whatever is written, moved or replaced is reported at once, and with no doubt', async () => {
  const step = fc.tuple(fc.constantFrom('write', 'folder', ...Object.keys(ACTIONS)), path, path);
  async function play(rounds) {
    const { top, tree, take } = await watching({ 'a/a/a': '', 'b/a': '' });
    for (const [round, steps] of rounds.entries()) {
      const before = contents(top);
      for (const [action, from, to] of steps)
        unlessFails(() => ACTIONS[action](join(top, from), join(top, to), `${round}`));
      const { paths, isComplete } = await take();
      const after = contents(top);
      const changed = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
      expect(paths).toEqual(expect.arrayContaining(changed));
      expect(isComplete).toBe(true);
      expect((await tree.find(() => true)).sort()).toEqual(Object.keys(after).sort());
    }
  }
  const rounds = fc.array(fc.array(step, { maxLength: 6 }), { minLength: 4, maxLength: 8 });
  await fc.assert(fc.asyncProperty(rounds, play), { seed: 7, numRuns: 60 });
});

test('only what changed is reported', async () => {
  const { top, take } = await watching({ 'src/src': '', 'src/other': '', 'lib/ü': '' });
  writeFiles(top, { 'src/src': 'new', 'brief.tmp': '' });
  rmSync(join(top, 'brief.tmp'));
  expect(await take()).toEqual({ paths: ['src/src'], isComplete: true });
  expect(await take()).toEqual({ paths: [], isComplete: true });
});

test('a full queue is noticed, no new name is lost, and watching goes on', async () => {
  const { top, take } = await watching({ 'busy/1': '', 'busy/2': '', 'quiet/old': '' });
  const length = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  for (let count = 0; count <= length; count++) utimesSync(join(top, `busy/${1 + (count % 2)}`), 1, 1);
  writeFiles(top, { 'quiet/new/file': '' });
  expect(await take()).toEqual({ paths: expect.arrayContaining(['quiet/new/file']), isComplete: false });
  await expect.poll(take).toEqual({ paths: [], isComplete: true });
  writeFiles(top, { 'busy/1': 'again', 'quiet/new/file': 'again' });
  expect(await take()).toEqual({ paths: ['busy/1', 'quiet/new/file'], isComplete: true });
});

test('with no watches, names are still followed, and every answer is in doubt', async () => {
  const { top, tree, take } = await watching({ 'src/old': '' });
  tree.unwatch();
  renameSync(join(top, 'src'), join(top, 'lib'));
  expect(await take()).toEqual({ paths: ['lib', 'lib/old', 'src', 'src/old'], isComplete: false });
});

test('a workspace is read again when a folder above it is replaced', async () => {
  const above = tempFolder({ 'one/top/old': '', 'two/top/new': '' });
  const subscription = watchWorkspace(join(above, 'one/top'));
  await subscription.take();
  renameSync(join(above, 'one'), join(above, 'gone'));
  renameSync(join(above, 'two'), join(above, 'one'));
  expect([...(await subscription.take()).paths].sort()).toEqual(['new', 'old']);
});

test('the search for key files follows them into ignored and moved folders, but not into packages', async () => {
  const top = tempFolder({ '.gitignore': 'out', 'node_modules/a.pem': '', 'old/.env': '', '.git/a.key': '' });
  const search = () => walk(top, new AbortController().signal);
  expect(await search()).toEqual({ files: [join(top, 'old/.env')], links: [], gits: [join(top, '.git')], closed: [] });
  renameSync(join(top, 'old'), join(top, 'out'));
  writeFiles(top, { 'out/deep/.git/HEAD': '' });
  symlinkSync('.env', join(top, 'out/b.key'));
  expect(await search()).toEqual({
    files: [join(top, 'out/.env')],
    links: [join(top, 'out/b.key')],
    gits: [join(top, '.git'), join(top, 'out/deep/.git')],
    closed: [],
  });
});
