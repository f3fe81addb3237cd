// Where git finds what it runs. Whoever writes there has code run by the user's next git command.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { program } from '../../platform/processes/programs.ts';

const MAX_FOLDERS = 256;

function statOf(path: string) {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

const isFolder = (path: string): boolean => statOf(path)?.isDirectory() === true;
const isFile = (path: string): boolean => statOf(path)?.isFile() === true;
const entriesOf = (folder: string): string[] =>
  isFolder(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

const git = (cwd: string, ...args: string[]): string =>
  spawnSync(program('git'), ['-c', 'safe.directory=*', ...args], { cwd, encoding: 'utf8', timeout: 5000 }).stdout ?? '';

/** Every file that git takes configuration from, and those that it would include if they were there. */
function configurationOf(top: string): string[] {
  const entries = git(top, 'config', '--list', '--show-origin', '--null').matchAll(/file:([^\0]+)\0([^\0]*)\0/g);
  return [...entries].flatMap(([, origin = '', entry = '']) => {
    const file = resolve(top, origin);
    const included = /^include(?:if\..*)?\.path\n(.+)/.exec(entry)?.[1];
    return included ? [file, resolve(dirname(file), included.replace(/^~(?=\/)/, homedir()))] : [file];
  });
}

/** The git directories at or below `folder`, with those of their submodules and worktrees. */
function repositoriesIn(folder: string): string[] {
  if (!isFile(join(folder, 'HEAD'))) return entriesOf(folder).flatMap(repositoriesIn);
  return [folder, ...['modules', 'worktrees'].flatMap((name) => repositoriesIn(join(folder, name)))];
}

function find(folder: string): { paths: string[]; sources: string[] } {
  const places = git(folder, 'rev-parse', '--git-common-dir', '--git-path', 'hooks', '--show-cdup').split('\n');
  const [common, hooks, top] = [places[0] || '.git', places[1] || '.git/hooks', places[2] ?? ''].map((path) =>
    resolve(folder, path),
  ) as [string, string, string];
  const repositories = repositoriesIn(common);
  const pointers = repositories.flatMap((own) => [join(own, 'commondir'), join(own, 'config.worktree')]);
  const hasOwnConfiguration = repositories.filter((own) => isFile(join(own, 'config')));
  const paths = [
    ...hasOwnConfiguration.flatMap((own) => [join(own, 'config'), join(own, 'hooks')]),
    ...[join(top, '.git'), ...pointers].filter(isFile),
    ...configurationOf(top),
    // Husky's hooks only call the scripts in the folder above them.
    ...(repositories.length > 0 ? [hooks.replace(/(?<=\/\.husky)\/_$/, '')] : []),
    // A hook may be a link to a script elsewhere.
    ...entriesOf(hooks).filter((hook) => !hook.endsWith('.sample')),
  ];
  const sources = [...paths, ...pointers, hooks, ...['HEAD', 'modules', 'worktrees'].map((name) => join(common, name))];
  return { paths: [...new Set(paths)], sources: [...new Set(sources)] };
}

/** Changes when a repository begins or ends at `folder` or above it. */
const repositoriesAbove = (folder: string): string =>
  `${statOf(join(folder, '.git'))?.ino} ${folder === dirname(folder) ? '' : repositoriesAbove(dirname(folder))}`;

const stampOf = (folder: string, sources: string[]): string =>
  repositoriesAbove(folder) + sources.map((path) => statOf(path)?.ctimeMs).join();

const known = new Map<string, ReturnType<typeof find> & { stamp: string }>();

/** The hooks and configuration of the repository that holds `folder`. Git is asked again only when one has changed. */
export function gitPaths(folder: string): string[] {
  const last = known.get(folder);
  if (last && last.stamp === stampOf(folder, last.sources)) return last.paths;
  if (known.size >= MAX_FOLDERS) known.clear();
  const found = find(folder);
  known.set(folder, { ...found, stamp: stampOf(folder, found.sources) });
  return found.paths;
}

export const loadedGitPaths = gitPaths;
