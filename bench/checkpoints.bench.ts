import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../test/support/folders.ts';
import { times } from '../test/support/model.ts';
import { COMMIT, recorderFor, sh } from '../test/workspace/checkpoints/support.ts';
import { quantile, report, time } from './support/measure.ts';

const author = { conversation: 'bench', epoch: 1 };
const nameOf = (index) => `src/${index % 50}/${index % 1000}/${index}.ts`;

test('checkpoints', async () => {
  const rows = [];
  for (const count of [100, 50_000]) {
    const text = 'export const line = "of a source file";\n'.repeat(25);
    const tree = tempFolder(Object.fromEntries(times(count, (index) => [nameOf(index), `// ${index}\n${text}`])));
    // Git reads again each file that is as young as its index.
    await sleep(1100);
    sh(tree, `git init -q; git config gc.auto 0; ${COMMIT}`);
    const recorder = recorderFor(tree);

    let close;
    const open = async () => {
      close = await recorder.watch(author, false, () => 1);
    };
    const first = await time(open);
    await close();
    const timings = { status: [], before: [], after: [], changed: [] };
    for (let round = 0; round < 15; round++) {
      timings.status.push(await time(() => promisify(execFile)('git', ['status'], { cwd: tree })));
      timings.before.push(await time(open));
      timings.after.push(await time(close));
      await open();
      writeFiles(tree, { [nameOf(round)]: `changed ${round}` });
      timings.changed.push(await time(close));
    }
    expect((await recorder.plan(author.conversation, 0)).steps).toHaveLength(15);
    // The clean-up after a test has too little time for so many files.
    sh(tree, 'rm -rf src .git');

    const [status, before, after, changed] = Object.values(timings).map((values) => quantile(values, 0.5));
    rows.push({
      files: count,
      'git status ms': status,
      'first ms': first,
      'repeat before a command ms': before,
      'repeat after it ms': after,
      'repeat / status': Math.max(before, after) / status,
      'with a file changed ms': changed,
    });
  }
  report('Checkpoints', rows);
  for (const row of rows) expect(row['repeat / status']).toBeLessThan(2);
});
