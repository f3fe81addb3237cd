// Which files a command may read and write, whatever enforces it.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Host } from '../../app/feature.ts';
import type { Scope } from '../../team/tool.ts';
import { isFolder, isInside, nameOf, type Path } from '../files/paths.ts';
import { gitPaths } from '../git/git-paths.ts';
import { protectedPaths, withRealPath } from '../permissions/protected.ts';
import { leavesTree, walkGitlinks } from './repositories/gitlinks.ts';
import { type Repository, repositoryOf } from './repositories/repository.ts';
import { type Memory, survey } from './survey.ts';
import { holdsUserFiles, systemView } from './system.ts';

/** The access to a path and all below it, unless a deeper area says otherwise. */
export interface Area {
  path: string;
  access: 'read' | 'write' | 'hidden';
  /** The folder that is shown there, if it is not the host's own. */
  source?: string;
}

export interface Layout {
  areas: Area[];
  /** Paths in writable areas that must stay as they are, which may be absent. */
  readOnly: string[];
  /** Credential files, and folders that hold many of them. */
  sensitive: string[];
  gitDirectories: string[];
  /** The top of the workspace's repository, or else the workspace. */
  top: string;
  /** The nested repositories whose configuration and hooks are read-only. */
  repositories: string[];
  /** The folders of the repositories that an index names. */
  gitlinks: Set<Path>;
}

/** Outer areas first. Of two with the same path, the later one applies. */
export const byDepth = (areas: Area[]): Area[] => areas.toSorted((a, b) => a.path.length - b.path.length);

export const areaOf = (areas: Area[], path: string): Area | undefined =>
  byDepth(areas.filter((area) => isInside(area.path, path))).at(-1);

const areasWith = (access: Area['access'], paths: string[]): Area[] =>
  [...new Set(paths)].filter((path) => existsSync(path)).map((path) => ({ path, access }));

/** Paths that git would take settings from if a command made them: a new repository, or a pointer to other configuration. */
function gitSettingsPaths(workspace: string, repository: Repository | undefined, paths: string[]): string[] {
  const submodules = paths.filter((path) => basename(path) === 'config' && path.includes('/modules/')).map(dirname);
  const folders = [...(repository?.folders ?? []), ...submodules];
  return [
    ...(repository?.folders.includes(join(workspace, '.git')) ? [] : [join(workspace, '.git')]),
    ...folders.flatMap((folder) => [join(folder, 'commondir'), join(folder, 'config.worktree')]),
    ...(repository?.folders.slice(-1) ?? []).flatMap((common) => [join(common, 'config'), join(common, 'hooks')]),
  ];
}

/** What a command is shown besides the system and its workspace. */
interface Extras {
  /** What the user lets this one command read, each as it was named and as it really is. */
  read?: Map<string, string>;
  /** The package managers' folders. */
  shared: Area[];
  /** The user's own git hooks. */
  hooks: string[];
}

export async function layoutOf(
  scope: Scope,
  host: Host,
  memory: Memory,
  signal: AbortSignal,
  { read = new Map(), shared, hooks }: Extras,
): Promise<Layout> {
  const { workspace, project, permissions } = scope;
  if (!existsSync(workspace)) throw new Error(`Could not start bash in ${workspace}, which is gone. Tell the user.`);
  const [repository, projectRepository] = [workspace, project].map((folder) => {
    const found = repositoryOf(folder);
    const exposesTooMuch = found && found.top !== folder && holdsUserFiles(found.top);
    return exposesTooMuch ? undefined : found;
  });
  const top = repository?.top ?? workspace;
  const trees = [...new Set([top, projectRepository?.top ?? project])];
  const skillFolders = [...new Set([...(scope.readable ?? []), ...hooks])].filter(
    (path) => existsSync(path) && !holdsUserFiles(path) && !isInside(host.dataFolder, path),
  );
  const system = systemView(trees);
  const isShown = (path: string) => [...trees, ...system.readable].some((folder) => isInside(folder, path));
  const granted = [...read].flatMap(([named, real]) => (named === real || isShown(named) ? [real] : [real, named]));
  const searched = [
    ...trees,
    ...granted.filter((path) => isFolder(path) && !isShown(path)),
    ...skillFolders.filter((path) => basename(path) !== 'node_modules'),
  ];
  const found = await Promise.all(searched.map((tree) => survey(tree, memory, signal)));

  const isNested = (folder: string) => folder !== workspace && isInside(workspace, folder);
  const surveyed = found.flatMap(({ repositories }) => repositories).filter(isNested);
  const gitlinks = new Set<Path>();
  await walkGitlinks([top, ...surveyed], (link) => gitlinks.add(link.folder) && !leavesTree(link));
  // A submodule may be where the survey does not look.
  const isUsersLink = (folder: string) =>
    isNested(folder) && existsSync(join(folder, '.git')) && !memory.isFromCommand(join(folder, '.git'));
  const nested = [...new Set([...surveyed, ...[...gitlinks].map(nameOf).filter(isUsersLink)])];
  const listed = await protectedPaths(scope, host);
  for (const folder of nested) listed.push(...(await gitPaths(folder)).flatMap(withRealPath));
  const paths = [
    ...listed,
    ...gitSettingsPaths(workspace, repository, listed),
    ...nested.flatMap((folder) => gitSettingsPaths(folder, repositoryOf(folder), [])),
    ...[...memory.protected].filter(existsSync),
  ];
  for (const path of listed) memory.protected.add(path);
  // An isolated member's commits must not reach the user's repository.
  const isUsersGitDirectory = (folder: string) => workspace !== project && projectRepository?.folders.at(-1) === folder;
  const isReadOnly = (folder: string) =>
    paths.some((path) => isInside(path, folder) && !isInside(path, host.dataFolder)) || permissions === 'readonly';
  const writable = [workspace, ...(repository?.folders ?? [])].filter(
    (path) => isInside(workspace, path) && !isUsersGitDirectory(path) && !isReadOnly(path),
  );

  const own = [...host.ownFolders, ...['roles', 'skills'].map((name) => join(host.dataFolder, name))];
  const tools = [...system.readable, ...granted, ...own, ...skillFolders].filter(
    (path) => !trees.some((tree) => isInside(tree, path) && !holdsUserFiles(tree)),
  );
  const gitFolders = [repository, projectRepository].flatMap((each) => each?.folders ?? []);
  const readable = [...tools, ...trees, workspace, ...gitFolders].filter((path) => !writable.includes(path));
  const keys = [...new Set(found.flatMap(({ sensitive }) => sensitive))];
  const areas = [
    ...shared,
    ...areasWith('read', [...readable, ...keys.filter((path) => granted.includes(path))]),
    ...areasWith('write', writable),
  ];
  const secrets = [host.dataFolder, ...system.hidden.filter((path) => !tools.includes(path))];
  for (const secret of byDepth(areasWith('hidden', secrets))) {
    if ((areaOf(areas, secret.path)?.access ?? 'hidden') !== 'hidden') areas.push(secret);
  }

  const exposed = [...new Set(paths)].filter((path) => areaOf(areas, path)?.access === 'write');
  return {
    areas,
    readOnly: exposed.filter((path) => !exposed.some((other) => other !== path && isInside(other, path))),
    sensitive: keys.filter((path) => !granted.includes(path) && areaOf(areas, path)?.access !== 'hidden'),
    top,
    gitDirectories: repository?.folders ?? [],
    repositories: nested,
    gitlinks,
  };
}
