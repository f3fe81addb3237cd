// Which files a command may read and write, whatever enforces it.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Host } from '../../app/feature.ts';
import type { Scope } from '../../team/tool.ts';
import { nameOf, type Path } from '../files/entries.ts';
import { isInside } from '../files/paths.ts';
import { gitPaths } from '../git/git-paths.ts';
import { protectedPaths, withDestination } from '../permissions/protected.ts';
import { leadsOut, walkGitlinks } from './repositories/gitlinks.ts';
import { type Repository, repositoryOf } from './repositories/repository.ts';
import { type Memory, survey } from './sensitive.ts';
import { isTooWide, readableSystem, systemSecrets } from './system.ts';

/** Holds for a path and all below it, unless a deeper area says otherwise. */
export interface Area {
  path: string;
  access: 'read' | 'write' | 'hidden';
  /** The folder that is shown there, if it is not the host's own. */
  source?: string;
}

export interface Layout {
  areas: Area[];
  /** Paths in writable areas that must stay as they are, which may be absent. */
  frozen: string[];
  /** Files that are hidden for their names, and folders that are full of such. */
  sensitive: string[];
  top: string;
  /** The nested repositories whose configuration and hooks are frozen. */
  repositories: string[];
  /** The folders of the repositories that an index names. */
  gitlinks: Set<Path>;
}

/** Of two areas with one path, the later counts. */
export const byDepth = (areas: Area[]): Area[] => areas.toSorted((a, b) => a.path.length - b.path.length);

export const areaOf = (areas: Area[], path: string): Area | undefined =>
  byDepth(areas.filter((area) => isInside(area.path, path))).at(-1);

const having = (access: Area['access'], paths: string[]): Area[] =>
  [...new Set(paths)].filter((path) => existsSync(path)).map((path) => ({ path, access }));

/** Git would obey these if a command made them: a new repository, or a pointer to other configuration. */
function gitEntrances(workspace: string, repository: Repository | undefined, paths: string[]): string[] {
  const submodules = paths.filter((path) => basename(path) === 'config' && path.includes('/modules/')).map(dirname);
  const folders = [...(repository?.folders ?? []), ...submodules];
  return [
    ...(repository?.folders.includes(join(workspace, '.git')) ? [] : [join(workspace, '.git')]),
    ...folders.flatMap((folder) => [join(folder, 'commondir'), join(folder, 'config.worktree')]),
    ...(repository?.folders.slice(-1) ?? []).flatMap((common) => [join(common, 'config'), join(common, 'hooks')]),
  ];
}

export async function layoutOf(scope: Scope, host: Host, memory: Memory, signal: AbortSignal): Promise<Layout> {
  const { workspace, project, permissions } = scope;
  if (!existsSync(workspace)) throw new Error(`Could not start bash in ${workspace}, which is gone. Tell the user.`);
  const [repository, original] = [workspace, project].map((folder) => {
    const found = repositoryOf(folder);
    return found && (found.top === folder || !isTooWide(found.top)) ? found : undefined;
  });
  const top = repository?.top ?? workspace;
  const trees = [...new Set([top, original?.top ?? project])];
  const brought = [...new Set(scope.readable)].filter(
    (path) => existsSync(path) && !isTooWide(path) && !isInside(host.dataFolder, path),
  );
  const searched = [...trees, ...brought.filter((path) => basename(path) !== 'node_modules')];
  const found = await Promise.all(searched.map((tree) => survey(tree, memory, signal)));

  const isNested = (folder: string) => folder !== workspace && isInside(workspace, folder);
  const surveyed = found.flatMap(({ repositories }) => repositories).filter(isNested);
  const gitlinks = new Set<Path>();
  await walkGitlinks([top, ...surveyed], (link) => gitlinks.add(link.folder) && !leadsOut(link));
  // A submodule may be where the survey does not look.
  const isUsersLink = (folder: string) =>
    isNested(folder) && existsSync(join(folder, '.git')) && !memory.isOwn(join(folder, '.git'));
  const nested = [...new Set([...surveyed, ...[...gitlinks].map(nameOf).filter(isUsersLink)])];
  const listed = [...protectedPaths(scope, host), ...nested.flatMap(gitPaths).flatMap(withDestination)];
  const paths = [
    ...listed,
    ...gitEntrances(workspace, repository, listed),
    ...nested.flatMap((folder) => gitEntrances(folder, repositoryOf(folder), [])),
    ...[...memory.protected].filter(existsSync),
  ];
  for (const path of listed) memory.protected.add(path);
  // An isolated member's commits must not reach the user's repository.
  const isUsers = (folder: string) => workspace !== project && original?.folders.at(-1) === folder;
  const isFrozen = (folder: string) =>
    paths.some((path) => isInside(path, folder) && !isInside(path, host.dataFolder)) || permissions === 'readonly';
  const writable = [workspace, ...(repository?.folders ?? [])].filter(
    (path) => isInside(workspace, path) && !isUsers(path) && !isFrozen(path),
  );

  const own = [...host.ownFolders, ...['roles', 'skills'].map((name) => join(host.dataFolder, name))];
  const tools = [...readableSystem(), ...own, ...brought].filter(
    (path) => !trees.some((tree) => isInside(tree, path) && !isTooWide(tree)),
  );
  const gitFolders = [repository, original].flatMap((each) => each?.folders ?? []);
  const readable = [...tools, ...trees, workspace, ...gitFolders].filter((path) => !writable.includes(path));
  const areas = [...having('read', readable), ...having('write', writable)];
  const secrets = [host.dataFolder, ...systemSecrets(workspace).filter((path) => !tools.includes(path))];
  for (const secret of byDepth(having('hidden', secrets))) {
    if ((areaOf(areas, secret.path)?.access ?? 'hidden') !== 'hidden') areas.push(secret);
  }

  const exposed = [...new Set(paths)].filter((path) => areaOf(areas, path)?.access === 'write');
  return {
    areas,
    frozen: exposed.filter((path) => !exposed.some((other) => other !== path && isInside(other, path))),
    sensitive: [...new Set(found.flatMap(({ sensitive }) => sensitive))].filter(
      (path) => areaOf(areas, path)?.access !== 'hidden',
    ),
    top,
    repositories: nested,
    gitlinks,
  };
}
