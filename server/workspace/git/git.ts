// Git on a directory of Muster's own. It reads nobody else's configuration, so it runs no hook, filter or monitor.

import { execFile } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { countDown } from '../../../shared/util/clock.ts';
import { program } from '../../platform/processes/programs.ts';
import type { Path } from '../files/entries.ts';

const TIMEOUT_MS = 60_000;

const ENVIRONMENT = {
  LC_ALL: 'C',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  // Otherwise glibc hands zlib's memory back after each file, which takes most of a first snapshot's time.
  MALLOC_TOP_PAD_: String(4 * 2 ** 20),
};

const CONFIG = `[core]
repositoryformatversion = 0
hooksPath = /dev/null
protectNTFS = false
protectHFS = false
compression = 1
fsync = objects,index
fsyncMethod = batch
[gc]
auto = 0
[user]
name = Muster
email = muster@localhost
`;

/** It outranks every .gitattributes, so bytes are stored as they are. */
const ATTRIBUTES = '* -text -eol -ident -filter -working-tree-encoding\n';

export const INSTALLED = ['node_modules', 'bower_components', '.venv'];
export const CACHES = ['__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache', '.tox', '.gradle', '.next'];

/** What is ignored even where no .gitignore says so. The last is a file tool's draft. */
export const ALWAYS_IGNORED = [...INSTALLED, ...CACHES, '.muster-*.tmp'];

/** A git directory, and the folder whose files it describes. */
export interface Repository {
  directory: string;
  tree: string;
}

/** `exitCode` is missing if git did not start, or did not end by itself. */
export class GitError extends Error {
  constructor(
    message: string,
    readonly details: { exitCode?: number; timedOut?: boolean; output?: Buffer },
  ) {
    super(message);
  }
}

/** Needs no git, so that what the file tools change can be kept without it. */
export function createGitDirectory(directory: string): void {
  if (existsSync(join(directory, 'HEAD'))) return;
  for (const folder of ['objects/pack', 'refs', 'info'])
    mkdirSync(join(directory, folder), { recursive: true, mode: 0o700 });
  writeFileSync(join(directory, 'config'), CONFIG);
  writeFileSync(join(directory, 'info/attributes'), ATTRIBUTES);
  writeFileSync(join(directory, 'info/exclude'), `${ALWAYS_IGNORED.join('\n')}\n`);
  writeFileSync(join(directory, 'HEAD'), 'ref: refs/heads/none\n');
}

export function ignore(directory: string, paths: readonly Path[]): void {
  const patterns = paths.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}\n`);
  appendFileSync(join(directory, 'info/exclude'), patterns.join(''), 'latin1');
}

/** `input` is a string of bytes, as a `Path` is. */
export function runGit(args: readonly string[], input = ''): Promise<Buffer> {
  const env = { PATH: process.env.PATH, ...ENVIRONMENT };
  // From the root, a relative entry in PATH cannot lead to a program in the workspace.
  const options = { cwd: '/', env, encoding: 'buffer', maxBuffer: 2 ** 29 } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(program('git'), args, options, (error, output, complaint) => {
      limit.cancel();
      if (!error) return resolve(output);
      if (error.code === 'ENOENT') return reject(new GitError('git is not installed', {}));
      if (error.killed) return reject(new GitError('git took too long over this folder', { timedOut: true }));
      const exitCode = typeof error.code === 'number' ? error.code : undefined;
      reject(new GitError(complaint.toString().trim().split('\n').at(-1) || error.message, { exitCode, output }));
    });
    const limit = countDown(TIMEOUT_MS, () => child.kill());
    child.stdin?.on('error', () => {}).end(input, 'latin1');
  });
}

export async function git({ directory, tree }: Repository, args: readonly string[], input?: string): Promise<string> {
  const output = await runGit(['-C', tree, `--git-dir=${directory}`, `--work-tree=${tree}`, ...args], input);
  return output.toString('latin1');
}
