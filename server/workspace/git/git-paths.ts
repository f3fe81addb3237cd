// Where a repository's hooks and configuration are. Whoever writes there has code run by the user's next git command.
import { dirname, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { expandHome, pathsIn, tryLstat, tryStat } from '../files/paths.ts';
import { type GitError, runGit } from './git.ts';

const TIMEOUT_MS = 5000;

/** The hooks that git runs on a developer's computer. */
const HOOK_NAMES =
  `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
  post-commit pre-rebase post-checkout post-merge pre-push post-rewrite pre-auto-gc reference-transaction
  post-index-change sendemail-validate`.split(/\s+/);

interface GitPaths {
  /** The git directory that its worktrees share. */
  directory: string;
  /** Every file that git takes settings from, or would if it were there. */
  configuration: string[];
  /** The folders and files that git runs hooks from. */
  hooks: string[];
}

const isLink = (path: string): boolean => tryLstat(path)?.isSymbolicLink() ?? false;
const entriesOf = (folder: string): string[] => (tryStat(folder)?.isDirectory() ? pathsIn(folder) : []);

/** Whatever git printed, even if it failed. */
function ask(folder: string, ...args: string[]): Promise<string> {
  const options = { asUser: true, signal: timeoutSignal(TIMEOUT_MS) };
  return runGit(['-C', folder, '-c', 'safe.directory=*', ...args], options).then(
    (output) => output.toString(),
    (error: GitError) => error.result?.stdout.toString() ?? '',
  );
}

async function configurationOf(top: string): Promise<string[]> {
  const listing = await ask(top, 'config', '--list', '--show-origin', '--null');
  return [...listing.matchAll(/file:([^\0]+)\0([^\0]*)\0/g)].flatMap(([, origin = '', entry = '']) => {
    const file = resolve(top, origin);
    const included = /^include(?:if\..*)?\.path\n(.+)/.exec(entry)?.[1];
    return included ? [file, resolve(dirname(file), expandHome(included))] : [file];
  });
}

/** `sources` are the files and folders whose change could alter the answer. */
async function find(folder: string): Promise<{ paths: GitPaths; sources: string[] }> {
  const places = (await ask(folder, 'rev-parse', '--git-common-dir', '--git-path', 'hooks', '--show-cdup')).split('\n');
  const directory = resolve(folder, places[0] || '.git');
  const hookFolder = resolve(folder, places[1] || '.git/hooks');
  const top = resolve(folder, places[2] ?? '');
  const configuration = [...new Set(await configurationOf(top))];
  // Husky's hooks only call the scripts in the folder above them, and a hook may be a link to a script elsewhere.
  const hooks =
    hookFolder === top
      ? HOOK_NAMES.map((name) => join(top, name))
      : [hookFolder.replace(/(?<=\/\.husky)\/_$/, ''), ...entriesOf(hookFolder).filter(isLink)];
  return {
    paths: { directory, configuration, hooks: places[0] ? hooks : [] },
    sources: [
      ...configuration,
      hookFolder,
      ...['HEAD', 'config', 'config.worktree'].map((name) => join(directory, name)),
    ],
  };
}

/** Changes when a repository begins or ends at `folder` or above it. */
export const repositoriesAbove = (folder: string): string =>
  `${tryStat(join(folder, '.git'))?.ino} ${folder === dirname(folder) ? '' : repositoriesAbove(dirname(folder))}`;

const stampOf = (folder: string, sources: string[]): string =>
  repositoriesAbove(folder) + sources.map((path) => tryStat(path)?.ctimeMs).join();

const cache = new LRUCache<string, { paths: GitPaths; sources: string[]; stamp: string }>({ max: 256 });

/** Of the repository that holds `folder`. Git is asked only when they may have moved. */
export async function gitPaths(folder: string): Promise<GitPaths> {
  const last = cache.get(folder);
  // The stamp is taken before git answers, so a change that is made meanwhile is noticed by the next call.
  const stamp = stampOf(folder, last?.sources ?? []);
  if (last?.stamp === stamp) return last.paths;
  const found = await find(folder);
  cache.set(folder, { ...found, stamp });
  return found.paths;
}
