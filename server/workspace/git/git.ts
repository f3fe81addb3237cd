// Runs git, and makes the git directories that Muster keeps for itself.
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { program } from '../../platform/processes/programs.ts';
import { type RunOptions, type RunResult, runProgram } from '../../platform/processes/start.ts';
import { withDescriptors } from '../files/descriptors.ts';
import { bytesOf, isInside, type Path, toPath } from '../files/paths.ts';

const TIMEOUT_MS = 60_000;

const ENVIRONMENT = {
  LC_ALL: 'C',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  // Otherwise glibc hands zlib's memory back after each file, which takes most of a first snapshot's time.
  MALLOC_TOP_PAD_: String(4 * 2 ** 20),
};

/** Who commits where the user does not. */
export const MUSTERS_IDENTITY = { 'user.name': 'Muster', 'user.email': 'muster@localhost' };

/** Settings as options for git. */
export const asOptions = (settings: Record<string, string>): string[] =>
  Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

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
`;

/** It outranks every .gitattributes, so bytes are stored as they are. */
const ATTRIBUTES = '* -text -eol -ident -filter -working-tree-encoding\n';

export const INSTALLED = ['node_modules', 'bower_components', '.venv'];
export const CACHES = ['__pycache__', '.pytest_cache', '.mypy_cache', '.ruff_cache', '.tox', '.gradle', '.next'];

/** What is ignored even where no .gitignore says so. The last matches Muster's temporary files. */
export const ALWAYS_IGNORED = [...INSTALLED, ...CACHES, '.muster-*.tmp'];

/** A git directory, and the folder whose files it describes. */
export interface Repository {
  directory: string;
  tree: string;
}

export class GitError extends Error {
  constructor(
    message: string,
    /** Missing if git did not start. */
    readonly result?: RunResult,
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

/** A line for an ignore file that matches this path alone. */
export const ignorePatternOf = (path: string): string =>
  `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}\n`;

export const ignore = (directory: string, paths: readonly Path[]): void =>
  appendFileSync(join(directory, 'info/exclude'), paths.map(ignorePatternOf).join(''), 'latin1');

/** `folder` as git lists an ignored one, relative and with a closing slash, if it is inside `tree`. */
export const ignoredPathOf = (tree: string, folder: string): Path | undefined =>
  isInside(tree, folder) ? `${toPath(relative(tree, folder))}/` : undefined;

/** A command line that runs git in a sandbox, and the folders that it expects as descriptors. */
export interface Jail {
  words: string[];
  folders: string[];
}

export interface GitOptions extends Omit<RunOptions, 'input' | 'descriptors'> {
  /** One character for each byte, as in a `Path`. */
  input?: string;
  /** Lets git see the user's environment and configuration. The caller sees to it that no hook or filter runs. */
  asUser?: boolean;
  jail?: Jail;
}

/** The one way to find git. */
export function gitProgram(): string {
  const file = program('git');
  if (!existsSync(file)) throw new GitError('git is not installed');
  return file;
}

/** The one way to run git. A repository's configuration cannot make it start a file system monitor or a hook. */
export async function runGit(args: string[], how: GitOptions = {}): Promise<Buffer> {
  const { input = '', asUser, jail: { words, folders } = { words: [gitProgram()], folders: [] } } = how;
  const [file = '', ...start] = words;
  const safeguards = ['-c', 'core.fsmonitor=false', ...(asUser ? [] : ['-c', 'core.hooksPath=/dev/null'])];
  const env = { ...(asUser ? process.env : { PATH: process.env.PATH, ...ENVIRONMENT }), ...how.env };
  const options = { timeoutMs: TIMEOUT_MS, ...how, env, input: bytesOf(input) };
  const run = (descriptors: number[]) =>
    runProgram(file, [...start, ...safeguards, ...args], { ...options, descriptors });
  const result = await withDescriptors(folders, run).catch((error) => {
    throw new GitError(error.message);
  });
  if (result.exitCode === 0) return result.stdout;
  if (result.timedOut) throw new GitError('git took too long over this folder', result);
  throw new GitError(result.stderr.trim().split('\n').at(-1) || `git ${args.join(' ')} failed`, result);
}

/** What `git ls-files` lists in the user's repository at `folder`. Empty if there is none. */
export async function trackedFiles(folder: string, options: string[] = [], how?: GitOptions): Promise<Path[]> {
  const output = await runGit(['-C', folder, 'ls-files', '-z', ...options], how).catch(() => Buffer.alloc(0));
  return output.toString('latin1').split('\0').slice(0, -1);
}

/** Runs git on a repository of Muster's own. The output has one character for each byte. */
export async function git({ directory, tree }: Repository, args: string[], input?: string): Promise<string> {
  const output = await runGit(['-C', tree, `--git-dir=${directory}`, `--work-tree=${tree}`, ...args], { input });
  return output.toString('latin1');
}
