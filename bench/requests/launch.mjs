// Runs a coding agent with no network, a new home folder and none of this process's environment.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

export async function inNewHome(work) {
  const home = mkdtempSync(join(tmpdir(), 'muster-bench-'));
  try {
    return await work(home);
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** It works in the folder `project` of its home. */
export async function runAgent(home, { command, env, files = {} }) {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
    throw new Error('These agents call their vendors. Use the npm script, which takes the network away.');
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
  const cwd = join(home, 'project');
  const run = promisify(execFile)(command[0], command.slice(1), {
    cwd,
    env: { HOME: home, PWD: cwd, PATH: `/usr/bin:/bin:${dirname(process.execPath)}`, ...env },
    timeout: 240_000,
    maxBuffer: Infinity,
  });
  run.child.stdin.end();
  return run;
}
