import { execFile } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { confine, isInside, realPath } from './paths.ts';

const MAX_BYTES = 8 * 1024 * 1024;
const TIMEOUT_SECONDS = 60;

interface Found {
  /** Each starts with a path from the workspace. */
  lines: string[];
  /** The place searched, as a path from the workspace. */
  start: string;
  /** Why there may be more than these lines. */
  warning?: string;
}

const asGlob = (path: string): string => path.replace(/[\\*?[\]{} ]/g, '\\$&');

/** Runs ripgrep over `path` in a workspace. It follows no links, and skips ignored files, .git and the data folder. */
export async function ripgrep(
  options: string[],
  path: string,
  { workspace, signal }: { workspace: string; signal: AbortSignal },
  dataFolder: string,
): Promise<Found> {
  signal.throwIfAborted();
  const target = confine(path, workspace, dataFolder);
  const stats = statSync(target, { throwIfNoEntry: false });
  if (!stats?.isDirectory() && !stats?.isFile()) {
    throw new Error(`There is no folder or regular file at ${path}. Leave out path to cover the whole workspace.`);
  }
  const root = realPath(workspace);
  const start = relative(root, target);
  const args = ['--no-config', '--no-messages', '--no-ignore-messages', '--hidden', '--sort=path', '--glob=!.git'];
  // This flag also lets in rules from above a repository, so it is only for a workspace that is not one.
  if (!existsSync(join(root, '.git'))) args.push('--no-require-git');
  if (isInside(root, dataFolder)) args.push(`--glob=!/${asGlob(relative(root, dataFolder))}`);
  args.push(...options, '--', `./${start}`);

  return new Promise((resolve, reject) => {
    const limits = { signal, maxBuffer: MAX_BYTES, timeout: TIMEOUT_SECONDS * 1000 };
    execFile(rgPath, args, { cwd: root, ...limits }, (error, stdout, stderr) => {
      // What follows the last line end is nothing, or a line cut short.
      const whole = stdout.split('\n').slice(0, -1);
      const lines = whole.map((line) => line.replace(/^\.\/|\r$/g, ''));
      const partial = (warning: string) => resolve({ lines, start, warning });
      if (!error || error.code === 1) resolve({ lines, start });
      else if (signal.aborted) reject(new Error('The search was stopped.'));
      else if (error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') partial('Stopped at 8 MB. Narrow the search.');
      else if (error.killed) partial(`Stopped after ${TIMEOUT_SECONDS} seconds. Narrow the search.`);
      else if (error.code === 2 && !stderr) partial('Some files could not be read.');
      else reject(new Error(stderr ? `${stderr.trim()}\nCorrect the pattern and try again.` : error.message));
    });
  });
}
