import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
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
