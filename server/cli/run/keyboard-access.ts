import { fstatSync, openSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { program } from '../../platform/processes/programs.ts';
import { runProgram } from '../../platform/processes/start.ts';

/** The terminal's input, if there is one. After `command | muster run` that is not stdin. */
export function terminalInput(): ReadStream | undefined {
  if (!process.stderr.isTTY) return undefined;
  if (process.stdin.isTTY) return process.stdin;
  const stdin = fstatSync(0);
  return stdin.isFIFO() || stdin.isFile() ? unlessFails(() => new ReadStream(openSync('/dev/tty', 'r'))) : undefined;
}

/** The system stops a background job that reads its terminal. */
export async function isInBackground(): Promise<boolean> {
  const columns = ['-o', 'pgid=', '-o', 'tpgid=', '-p', `${process.pid}`];
  const { stdout } = await runProgram(program('ps'), columns).catch(() => ({ stdout: '' }));
  const [own, foreground = 0] = stdout.toString().trim().split(/\s+/).map(Number);
  return foreground > 0 && foreground !== own;
}
