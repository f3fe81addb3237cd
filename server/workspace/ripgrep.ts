import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { confine, isInside, realPath } from './paths.ts';

export const MAX_FOUND_BYTES = 8 * 1024 * 1024;
export const TOO_MUCH = '[Stopped at 8 MB. Narrow the search.]\n';
const TIMEOUT_SECONDS = 60;

interface Found {
  /** In no order. Each path in it starts with `./` at the workspace, and ends with a NUL. */
  output: string;
  /** The place searched, as a path from the workspace. */
  start: string;
  isFile: boolean;
  /** A line that says why there may be more, or nothing. */
  warning: string;
}

const asGlob = (path: string): string => path.replace(/[\\*?[\]{} ]/g, '\\$&');

/** Runs ripgrep over `path` in a workspace. It follows no links, and skips ignored files, .git and the data folder. */
export async function ripgrep(
  options: string[],
  path: string,
  scope: { workspace: string; checkout?: string; signal: AbortSignal },
  dataFolder: string,
): Promise<Found> {
  const { workspace, signal } = scope;
  signal.throwIfAborted();
  const { file: target, name: start } = confine(path, scope, dataFolder);
  const stats = statSync(target, { throwIfNoEntry: false });
  if (!stats?.isDirectory() && !stats?.isFile()) {
    throw new Error(`There is no folder or regular file at ${path}. Leave out path to cover the whole workspace.`);
  }
  const root = realPath(workspace);
  // Asking ripgrep to sort would leave it one thread.
  const args = ['--no-config', '--no-messages', '--no-ignore-messages', '--hidden', '--null', '--glob=!.git'];
  // This flag also lets in rules from above a repository, so it is only for a workspace that is not one.
  if (!existsSync(join(root, '.git'))) args.push('--no-require-git');
  if (isInside(root, dataFolder)) args.push(`--glob=!/${asGlob(relative(root, dataFolder))}`);
  args.push(...options, '--', `./${start}`);

  return new Promise((resolve, reject) => {
    const limits = { signal, maxBuffer: MAX_FOUND_BYTES, timeout: TIMEOUT_SECONDS * 1000 };
    execFile(rgPath, args, { cwd: root, ...limits }, (error, output, stderr) => {
      const finish = (warning: string) => resolve({ output, start, isFile: stats.isFile(), warning });
      if (!error || error.code === 1) finish('');
      else if (signal.aborted) reject(new Error('The search was stopped.'));
      else if (error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') finish(TOO_MUCH);
      else if (error.killed) finish(`[Stopped after ${TIMEOUT_SECONDS} seconds. Narrow the search.]\n`);
      else if (error.code === 2 && !stderr) finish('[Some files could not be read.]\n');
      else reject(new Error(stderr ? `${stderr.trim()}\nCorrect the pattern and try again.` : error.message));
    });
  });
}
