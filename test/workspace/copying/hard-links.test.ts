// Installed packages that are hard links to a store in the home folder.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { read, sh } from '../checkpoints/support.ts';
import { startSandbox } from '../sandbox/support.ts';

test("a write to a package changes the project's copy and not the store, also after the user's next install", async (context) => {
  const store = tempFolder({ a: 'stored\n' });
  const { run, workspace } = await startSandbox(context);
  const install = (path) => sh(workspace, `mkdir -p $(dirname ${path}); ln ${store}/a ${path}`);
  sh(store, 'chmod 750 a; touch -d 2020-01-01 a');
  install('apps/web/node_modules/dep/lib/index.js');
  install('apps/web/node_modules/dep/lib/same.js');
  await run('echo changed >> apps/web/node_modules/dep/lib/index.js');
  expect(read(workspace, 'apps/web/node_modules/dep/lib/index.js')).toBe('stored\nchanged\n');
  const { mode, mtimeMs } = statSync(join(store, 'a'));
  expect(statSync(join(workspace, 'apps/web/node_modules/dep/lib/same.js'))).toMatchObject({ mode, mtimeMs, nlink: 1 });

  const later = ['apps/web/node_modules/new/index.js', '.venv/lib/python3.12/site-packages/dep/a.py', 'env/bin/tool'];
  later.forEach(install);
  sh(workspace, 'mkdir env/conda-meta; touch env/conda-meta/history');
  expect(await run(`echo changed | tee ${later.join(' ')} && rm -r apps`)).toBe('changed\n[Exit code 0.]');
  expect(read(store, 'a')).toBe('stored\n');
});

test('packages that are too large to copy are read-only, and the result says so', async (context) => {
  const store = tempFolder({ a: 'stored\n' });
  const { run, workspace } = await startSandbox(context);
  sh(workspace, `truncate -s 5G ${store}/b; mkdir -p node_modules/.pnpm; ln ${store}/a ${store}/b node_modules/.pnpm`);
  const output = await run('mkdir node_modules/.cache && echo changed > node_modules/.pnpm/a');
  expect(output).toMatch(/\.pnpm\/a: Read-only file system\n\[The sandbox keeps node_modules\/\.pnpm read-only/);
  expect(read(store, 'a')).toBe('stored\n');
  sh(workspace, 'rm -r node_modules');
  expect(await run('true')).toBe('[Exit code 0.]');
});
