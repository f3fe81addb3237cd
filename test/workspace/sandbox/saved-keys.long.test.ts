import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { needs } from '../../support/programs.ts';
import { startSandbox } from './support.ts';

test('a command cannot read a .env that the user has saved, however long it takes to hide it again', async (context) => {
  needs(context, 'nsenter');
  const real = execFileSync('sh', ['-c', 'command -v nsenter'], { encoding: 'utf8' }).trim();
  const slow = tempFolder({ nsenter: `#!/bin/sh\ncase "$2" in --mount=*) /bin/sleep 1.5;; esac\nexec ${real} "$@"\n` });
  chmodSync(join(slow, 'nsenter'), 0o755);
  const env = { PATH: `${slow}:${process.env.PATH}` };
  const { run, workspace } = await startSandbox(context, { env, files: { '.env': 'old' } });

  const running = run('touch up; until [ -e saved ]; do sleep 0.02; done; sleep 0.5; cat .env; echo over');
  await expect.poll(() => existsSync(join(workspace, 'up'))).toBe(true);
  writeFiles(workspace, { draft: 'KEY=4711' });
  renameSync(join(workspace, 'draft'), join(workspace, '.env'));
  writeFiles(workspace, { saved: '' });
  const output = await running;
  expect(output).toMatch(/Permission denied\nover/);
  expect(output).not.toContain('4711');
});

test("a key that the user saves during a command is the user's, even in a file that the command names", async (context) => {
  context.skip(process.platform !== 'linux', 'Only Linux counts what each process writes.');
  const { muster, run, workspace } = await startSandbox(context);
  await muster.api('/sandbox');
  await run('echo A=1 > .env; echo B=2 >> .env');
  const running = run('test -e .env; echo made > ours.$(echo key); touch up; until [ -e saved ]; do sleep 0.05; done');
  await expect.poll(() => existsSync(join(workspace, 'up'))).toBe(true);
  // A busy machine samples the write counters late.
  await sleep(600);
  writeFiles(workspace, { '.env': 'KEY=4711', 'mine.key': 'KEY=4711' });
  await sleep(600);
  writeFiles(workspace, { saved: '' });
  await running;
  const output = await run('cat ours.key .env mine.key');
  expect(output).toContain('made');
  expect(output).not.toContain('4711');
});
