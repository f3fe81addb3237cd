// Which files a command may read and write, whatever enforces it.

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Host } from '../../app/feature.ts';
import { unlessAborted } from '../../platform/unless-aborted.ts';
import type { Scope } from '../../team/tool.ts';
import { type Checkout, checkoutOf } from '../checkouts/checkout.ts';
import { createHardLinkSeparator } from '../copying/hard-links.ts';
import { attachmentsOf } from '../files/attachments.ts';
import { isFolder, isInside, requireWorkspace } from '../files/paths.ts';
import { commonFolderOf } from '../git/repository.ts';
import type { Subject } from '../mirror/mirror.ts';
import { linksTo, readOnlyPaths } from './read-only.ts';
import { repositoryAround, usersRepositories } from './repositories/users.ts';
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
  /** Where the command starts. */
  folder: string;
  isReadonly: boolean;
  /** The one that the workspace is in. With mounts, it takes the project's place. */
  checkout?: Checkout;
  areas: Area[];
  /** What the user lets this one command read. */
  granted: string[];
  /** Real paths in writable areas that must stay as they are. */
  readOnly: string[];
  /** Links in writable areas that must stay as they are. */
  links: string[];
  /** Credential files, and folders that hold many of them. */
  sensitive: string[];
  /** The top of the workspace's repository, or else the workspace. */
  top: string;
  /** The user's git directories that the command may commit to. */
  gitDirectories: string[];
  /** The same, for a sandbox that gives the command a copy of each. */
  mirrored: Subject[];
  /** The working trees whose `.git` the command cannot replace. */
  covered: Set<string>;
}

/** Outer areas first. Of two with the same path, the later one applies. */
export const byDepth = (areas: Area[]): Area[] => areas.toSorted((a, b) => a.path.length - b.path.length);

export const areaOf = (areas: Area[], path: string): Area | undefined =>
  byDepth(areas.filter((area) => isInside(area.path, path))).at(-1);

const areasWith = (access: Area['access'], paths: string[]): Area[] =>
  [...new Set(paths)].filter((path) => existsSync(path)).map((path) => ({ path, access }));

/** What a command is shown besides the system and its workspace. */
interface Extras {
  command: string;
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
  { command, read = new Map(), shared, hooks }: Extras,
): Promise<Layout> {
  const { workspace, permissions } = scope;
  requireWorkspace(workspace);
  const checkout = checkoutOf(scope);
  const repository = repositoryAround(workspace, host);
  const top = repository?.top ?? workspace;
  const skillFolders = [...new Set([...(scope.readable ?? []), ...hooks])].filter(
    (path) => existsSync(path) && !holdsUserFiles(path) && !isInside(host.dataFolder, path),
  );
  const system = systemView(checkout ? [top, checkout.origin] : [top]);
  const isShown = (path: string) => [top, ...system.readable].some((folder) => isInside(folder, path));
  const granted = [...read].flatMap(([named, real]) => (named === real || isShown(named) ? [real] : [real, named]));
  const searched = [
    top,
    ...granted.filter((path) => isFolder(path) && !isShown(path)),
    ...skillFolders.filter((path) => basename(path) !== 'node_modules'),
  ];

  const isMustersOwn = host.ownFolders.some((own) => isInside(own, workspace) && !isInside(own, host.dataFolder));
  const writable = permissions === 'readonly' || isMustersOwn ? [] : [workspace];
  const [found, hardLinked] = await Promise.all([
    Promise.all(searched.map((tree) => survey(tree, memory, signal))),
    // A checkout's files are all copies.
    writable.length > 0 && !checkout ? unlessAborted(host.use(createHardLinkSeparator)(workspace), signal) : [],
  ]);
  const own = [...host.ownFolders, ...['roles', 'skills', 'plugins'].map((name) => join(host.dataFolder, name))];
  const tools = [...system.readable, ...granted, ...own, ...skillFolders].filter(
    (path) => !isInside(top, path) || holdsUserFiles(top),
  );
  const gitFolders = [...(repository ? [commonFolderOf(repository)] : []), ...(checkout?.lenders ?? [])];
  const attachments = attachmentsOf(host.dataFolder, scope.conversation);
  const readable = [...tools, top, workspace, ...gitFolders, attachments].filter((path) => !writable.includes(path));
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

  const isWritable = (path: string) => areaOf(areas, path)?.access === 'write';
  const nested = found.flatMap(({ repositories }) => repositories).filter((folder) => folder !== top);
  const view = { workspace, checkout, repository, nested, isWritable };
  const { mirrored, held, gitDirectories } = await usersRepositories(view, command, host, memory);
  const isMirrored = (path: string) => mirrored.some(({ directory }) => isInside(directory, path));
  const isExposed = (path: string) => isWritable(path) && !isMirrored(path);
  const exposed = [...(await readOnlyPaths(held, host)), ...hardLinked].filter(isExposed);
  return {
    folder: workspace,
    isReadonly: writable.length === 0,
    checkout,
    areas,
    granted,
    readOnly: exposed.filter((path) => !exposed.some((other) => other !== path && isInside(other, path))),
    links: linksTo(held).filter(isExposed),
    sensitive: keys.filter((path) => !granted.includes(path) && areaOf(areas, path)?.access !== 'hidden'),
    top,
    gitDirectories,
    mirrored,
    covered: new Set(held.map(({ top }) => top)),
  };
}
