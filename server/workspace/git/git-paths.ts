// Where a repository's hooks and configuration are. Whoever writes there has code run by the user's next git command.
import { lstatSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { pathsIn } from '../files/paths.ts';
import { type GitError, runGit } from './git.ts';

const TIMEOUT_MS = 5000;

/** The hooks that git runs on a developer's computer. */
const HOOK_NAMES =
  `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
  post-commit pre-rebase post-checkout post-merge pre-push post-rewrite pre-auto-gc reference-transaction
  post-index-change sendemail-validate`.split(/\s+/);

interface Found {
  paths: string[];
  /** Those of them that no mount can protect, because they may be absent or lie in the working tree. */
  hooks: string[];
  /** The files and folders whose change could alter `paths`. */
  sources: string[];
}

const statOf = (path: string) => unlessFails(() => statSync(path, { throwIfNoEntry: false }));
const isReachableFile = (path: string): boolean => statOf(path)?.isFile() === true;
const entriesOf = (folder: string): string[] => (statOf(folder)?.isDirectory() ? pathsIn(folder) : []);

/** Whatever git printed, even if it failed. */
function ask(folder: string, ...args: string[]): Promise<string> {
  const options = { asUser: true, signal: timeoutSignal(TIMEOUT_MS) };
  return runGit(['-C', folder, '-c', 'safe.directory=*', ...args], options).then(
    (output) => output.toString(),
    (error: GitError) => error.result?.stdout.toString() ?? '',
  );
}

/** Every file that git takes configuration from, and those that it would include if they were there. */
async function configurationOf(top: string): Promise<string[]> {
  const listing = await ask(top, 'config', '--list', '--show-origin', '--null');
  return [...listing.matchAll(/file:([^\0]+)\0([^\0]*)\0/g)].flatMap(([, origin = '', entry = '']) => {
    const file = resolve(top, origin);
    const included = /^include(?:if\..*)?\.path\n(.+)/.exec(entry)?.[1];
    return included ? [file, resolve(dirname(file), included.replace(/^~(?=\/)/, homedir()))] : [file];
  });
}

/** The git directories at or below `folder`, with those of their submodules and worktrees. */
function repositoriesIn(folder: string): string[] {
  if (!isReachableFile(join(folder, 'HEAD'))) return entriesOf(folder).flatMap(repositoriesIn);
  return [folder, ...['modules', 'worktrees'].flatMap((name) => repositoriesIn(join(folder, name)))];
}

async function find(folder: string): Promise<Found> {
  const places = (await ask(folder, 'rev-parse', '--git-common-dir', '--git-path', 'hooks', '--show-cdup')).split('\n');
  const common = resolve(folder, places[0] || '.git');
  const hooks = resolve(folder, places[1] || '.git/hooks');
  const top = resolve(folder, places[2] ?? '');
  const repositories = repositoriesIn(common);
  const pointers = repositories.flatMap((own) => [join(own, 'commondir'), join(own, 'config.worktree')]);
  const configured = repositories.filter((own) => isReachableFile(join(own, 'config')));
  const configuration = await configurationOf(top);
  // Husky's hooks only call the scripts in the folder above them.
  const scripts = hooks === top ? HOOK_NAMES.map((name) => join(top, name)) : [hooks.replace(/(?<=\/\.husky)\/_$/, '')];
  // A hook may be a link to a script elsewhere.
  const links = entriesOf(hooks).filter((hook) => hooks !== top && unlessFails(() => lstatSync(hook).isSymbolicLink()));
  const run = [...(repositories.length > 0 ? scripts : []), ...links];
  const paths = [
    ...configured.flatMap((own) => [join(own, 'config'), join(own, 'hooks')]),
    ...[join(top, '.git'), ...pointers].filter(isReachableFile),
    ...configuration,
    ...run,
  ];
  const sources = [
    ...paths.filter((path) => !run.includes(path)),
    ...pointers,
    hooks,
    ...['HEAD', 'modules', 'worktrees'].map((name) => join(common, name)),
  ];
  const absent = configuration.filter((file) => !isReachableFile(file));
  return { paths: [...new Set(paths)], hooks: [...new Set([...run, ...absent])], sources: [...new Set(sources)] };
}

/** Changes when a repository begins or ends at `folder` or above it. */
export const repositoriesAbove = (folder: string): string =>
  `${statOf(join(folder, '.git'))?.ino} ${folder === dirname(folder) ? '' : repositoriesAbove(dirname(folder))}`;

const stampOf = (folder: string, sources: string[]): string =>
  repositoriesAbove(folder) + sources.map((path) => statOf(path)?.ctimeMs).join();

const cache = new LRUCache<string, Found & { stamp: string }>({ max: 256 });

async function current(folder: string): Promise<Found> {
  const last = cache.get(folder);
  // The stamp is taken before git answers, so a change that is made meanwhile is noticed by the next call.
  const stamp = stampOf(folder, last?.sources ?? []);
  if (last?.stamp === stamp) return last;
  const found = await find(folder);
  cache.set(folder, { ...found, stamp });
  return found;
}

/** The hooks and configuration of the repository that holds `folder`. Git is asked only when they may have moved. */
export const gitPaths = async (folder: string): Promise<string[]> => (await current(folder)).paths;

/** Its hooks, and the absent files that its configuration would include. */
export const hookPaths = async (folder: string): Promise<string[]> => (await current(folder)).hooks;
