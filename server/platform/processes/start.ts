// Every process that Muster starts is started here.
import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { countDown } from '../../../shared/util/clock.ts';

export type { ChildProcess };

const MAX_OUTPUT_BYTES = 2 ** 29 - 2 ** 10;

/** The number that a process knows the first of its `descriptors` by. A shell is controlled through 3 and 4. */
export const FIRST_DESCRIPTOR = 5;

/** Starts a process whose streams and lifetime the caller manages. */
export const startProcess = (file: string, args: string[], options: SpawnOptions & { cwd: string }): ChildProcess =>
  spawn(file, args, options);

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  input?: Buffer;
  /** Open files that take the place of `input` and of the collected output. */
  stdin?: number;
  stdout?: number;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Open files for it to inherit. They may be closed as soon as `runProgram` has returned its promise. */
  descriptors?: number[];
}

export interface RunResult {
  /** Null if the program was killed. */
  exitCode: number | null;
  timedOut: boolean;
  stdout: Buffer;
  stderr: string;
}

async function collect(stream: Readable | null): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_OUTPUT_BYTES) throw new Error('it printed over 512 MB');
  }
  return Buffer.concat(chunks);
}

/**
 * Runs a program to its end, and rejects only if it cannot start, is aborted or prints too much.
 * It runs in the root folder, so that a relative entry in PATH cannot lead to a program in a workspace.
 */
export async function runProgram(file: string, args: string[], options: RunOptions = {}): Promise<RunResult> {
  const { env, input, signal, timeoutMs, descriptors = [] } = options;
  const child = spawn(file, args, {
    cwd: '/',
    env,
    signal,
    stdio: [options.stdin ?? 'pipe', options.stdout ?? 'pipe', 'pipe', 'ignore', 'ignore', ...descriptors],
  });
  child.stdin?.on('error', () => {}).end(input);
  const outputs = [child.stdout, child.stderr].map(collect);
  const limit = timeoutMs ? countDown(timeoutMs, () => child.kill()) : undefined;
  try {
    const [, stdout, stderr] = await Promise.all([once(child, 'exit'), ...outputs]);
    return { exitCode: child.exitCode, timedOut: child.killed, stdout: stdout as Buffer, stderr: String(stderr) };
  } finally {
    limit?.cancel();
    child.kill();
  }
}
