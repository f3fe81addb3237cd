import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, fstatSync, openSync, readSync, statSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { type Countdown, countDown } from '../../../shared/util/clock.ts';
import { startProcess } from '../../platform/processes/start.ts';
import { attachmentAt } from './attachments.ts';
import { confine, isFile, isInside, realPath } from './paths.ts';

export const MAX_FOUND_BYTES = 8 * 1024 * 1024;
export const TOO_MUCH = '[Stopped at 8 MB. Narrow the search.]\n';
const TIMEOUT_SECONDS = 60;

export interface Found {
  /** In no order. Each path in it starts with `./` at the workspace, and ends with a NUL. */
  output: string;
  /** The place searched, as a path from the workspace. */
  start: string;
  isFile: boolean;
  /** A line that says why there may be more, or nothing. */
  warning: string;
  /** The real folder at which the paths start. */
  root: string;
  /** Runs ripgrep again, over some of the files that were found. */
  again(options: string[], names: string[]): Promise<Pick<Found, 'output' | 'warning'>>;
}

const asGlob = (path: string): string => path.replace(/[\\*?[\]{} ]/g, '\\$&');

/** As for git, an empty `.git` does not count. */
const isRepository = (folder: string): boolean => existsSync(join(folder, '.git/HEAD')) || isFile(join(folder, '.git'));

/** Ripgrep writes once for each file that matches. From a pipe each write would wake the server, so it gets a file. */
async function runRipgrep(
  args: string[],
  cwd: string,
  signal: AbortSignal,
  input?: string,
): Promise<Pick<Found, 'output' | 'warning'>> {
  const { rgPath } = await import('@vscode/ripgrep');
  const path = join(tmpdir(), `muster-${randomUUID()}`);
  const file = openSync(path, 'wx+', 0o600);
  let watch: NodeJS.Timeout | undefined;
  let limit: Countdown | undefined;
  try {
    unlinkSync(path);
    const child = startProcess(rgPath, args, {
      cwd,
      signal,
      stdio: [input === undefined ? 'ignore' : 'pipe', file, 'pipe'],
    });
    child.stdin?.on('error', () => {}).end(input);
    limit = countDown(TIMEOUT_SECONDS * 1000, () => child.kill());
    watch = setInterval(() => fstatSync(file).size > MAX_FOUND_BYTES && child.kill(), 20);
    let stderr = '';
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      stderr += text;
    });
    const [code] = await once(child, 'close');
    if (stderr) throw new Error(`${stderr.trim()}\nCorrect the pattern and try again.`);

    const { size } = fstatSync(file);
    const bytes = Buffer.allocUnsafe(Math.min(size, MAX_FOUND_BYTES));
    const output = bytes.toString('utf8', 0, readSync(file, bytes, 0, bytes.length, 0));
    if (size > MAX_FOUND_BYTES) return { output, warning: TOO_MUCH };
    if (code === null) return { output, warning: `[Stopped after ${TIMEOUT_SECONDS} seconds. Narrow the search.]\n` };
    return { output, warning: code > 1 ? '[Some files could not be read.]\n' : '' };
  } catch (error) {
    throw signal.aborted ? new Error('The search was stopped.') : error;
  } finally {
    clearInterval(watch);
    limit?.cancel();
    closeSync(file);
  }
}

/** Runs ripgrep over a text in place of files. */
export const ripgrepText = (options: string[], text: string, signal: AbortSignal) =>
  runRipgrep(['--no-config', '--text', ...options, '-'], '/', signal, text);

/** The paths in the output of a listing. What follows the last NUL is nothing, or a name cut short. */
export const namesListed = (output: string): string[] =>
  output
    .split('\0')
    .slice(0, -1)
    .map((file) => file.slice('./'.length));

/** Runs ripgrep over `path` in a workspace, or an attachment. It follows no links, and skips ignored files, .git and the data folder. */
export async function ripgrep(
  options: string[],
  path: string,
  scope: { workspace: string; conversation?: string; signal: AbortSignal },
  dataFolder: string,
): Promise<Found> {
  const { workspace, conversation, signal } = scope;
  signal.throwIfAborted();
  const attached = conversation && attachmentAt(path, conversation, dataFolder)?.file;
  const { file: target, name: start } = attached
    ? { file: attached, name: basename(attached) }
    : confine(path, scope, dataFolder);
  const stats = statSync(target, { throwIfNoEntry: false });
  if (!stats?.isDirectory() && !stats?.isFile()) {
    throw new Error(`There is no folder or regular file at ${path}. Leave out path to cover the whole workspace.`);
  }
  const root = attached ? dirname(attached) : realPath(workspace);
  // Asking ripgrep to sort would leave it one thread.
  const args = ['--no-config', '--no-messages', '--no-ignore-messages', '--hidden', '--null', '--glob=!.git'];
  // This flag also lets in rules from above a repository, so it is only for a workspace that is not one.
  if (!isRepository(root)) args.push('--no-require-git');
  if (isInside(root, dataFolder)) args.push(`--glob=!/${asGlob(relative(root, dataFolder))}`);
  const run: Found['again'] = (more, names) =>
    runRipgrep([...args, ...more, '--', ...names.map((name) => `./${name}`)], root, signal);
  return { ...(await run(options, [start])), start, isFile: stats.isFile(), root, again: run };
}
