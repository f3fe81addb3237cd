// Every process that Muster starts is started here.
import { type ChildProcess, execFile, type SpawnOptions, spawn } from 'node:child_process';
import { countDown } from '../../../shared/util/clock.ts';

export type { ChildProcess };

const MAX_OUTPUT_BYTES = 2 ** 29;

/** Starts a process whose streams and lifetime the caller manages. */
export const startProcess = (file: string, args: string[], options: SpawnOptions & { cwd: string }): ChildProcess =>
  spawn(file, args, options);

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  input?: Buffer;
  signal?: AbortSignal;
  timeoutMs?: number;
}

export interface RunResult {
  /** Null if the program was killed. */
  exitCode: number | null;
  timedOut: boolean;
  stdout: Buffer;
  stderr: string;
}

/**
 * Runs a program to its end, and rejects only if it cannot start, is aborted or prints too much.
 * It runs in the root folder, so that a relative entry in PATH cannot lead to a program in a workspace.
 */
export function runProgram(file: string, args: string[], options: RunOptions = {}): Promise<RunResult> {
  const { env, input, signal, timeoutMs } = options;
  const settings = { cwd: '/', env, signal, encoding: 'buffer', maxBuffer: MAX_OUTPUT_BYTES } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(file, args, settings, (error, stdout, stderr) => {
      limit?.cancel();
      if (typeof error?.code === 'string') reject(error);
      else resolve({ exitCode: child.exitCode, timedOut: error?.killed === true, stdout, stderr: stderr.toString() });
    });
    const limit = timeoutMs ? countDown(timeoutMs, () => child.kill()) : undefined;
    child.stdin?.on('error', () => {}).end(input);
  });
}
