import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { startMuster } from '../support/muster.ts';
import { ROOT } from './pages.ts';

/** Rejects with all that the program printed. */
export const execute = (program, args, options) =>
  promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });

/** Compiles `example.ts` in a user's strict project. */
export const compile = (cwd, ...flags) =>
  execute(
    process.execPath,
    [
      join(ROOT, 'node_modules/typescript/bin/tsc'),
      'example.ts',
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      '--types',
      'node',
      '--typeRoots',
      join(ROOT, 'node_modules/@types'),
      ...flags,
    ],
    { cwd },
  );

/** It must compile, print what a scripted model answers, and end by itself. `LINK` leads to a running server. */
export async function checkProgram({ text }) {
  const cwd = tempFolder({ 'package.json': '{"type": "module"}', 'example.ts': text });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/muster-team'));
  symlinkSync(join(ROOT, 'node_modules/zod'), join(cwd, 'node_modules/zod'));
  await compile(cwd, '--skipLibCheck');
  const { environment, link } = await startMuster({ script: { leader: () => 'All done.' } });
  const env = { ...environment, LINK: link };
  const { stdout } = await execute(process.execPath, ['example.js'], { cwd, env, timeout: 45_000 });
  expect(stdout).toContain('All done.');
}
