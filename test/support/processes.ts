import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

/** A command that writes its process id to NAME.pid and runs until NAME.go exists. The id holds only outside the sandbox. */
export const slowCommand = (name) =>
  `echo $$ > ${name}.pid; echo ${name} began; until [ -e ${name}.go ]; do sleep 0.05; done; echo ${name} ended`;

export async function pidOf(workspace, name) {
  const file = join(workspace, `${name}.pid`);
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/\d\n/);
  return Number(readFileSync(file, 'utf8'));
}

/** A process that has ended but has no parent to collect it counts as gone. */
export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .startsWith('Z');
  } catch (error) {
    if (error.status === 1) return false;
    throw error;
  }
}
