// Which files a command may read and write, whatever enforces it.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Host } from '../../app/feature.ts';
import { unlessAborted } from '../../platform/unless-aborted.ts';
import type { Scope } from '../../team/tool.ts';
import { openApprovedContent } from '../approved/approved-content.ts';
import { type Checkout, checkoutOf } from '../checkouts/checkout.ts';
import { createHardLinkSeparator } from '../copying/hard-links.ts';
import { isFolder, isInside, nameOf } from '../files/paths.ts';
import type { Subject } from '../mirror/mirror.ts';
import { readOnlyPaths } from './read-only.ts';
import { lendersOf, noteFirstCommand } from './repositories/lenders.ts';
import { type Repository, repositoryAt, repositoryOf } from './repositories/repository.ts';
import { commonFolderOf, subjectsOf } from './repositories/subjects.ts';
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

/**
 * Git removes or rewrites a submodule's `.git` file in these. The user's git is then kept out of the submodule while
 * the command runs, which is as safe as holding the file in place, but slower.
 */
const MOVES_SUBMODULES = /\bgit\b.*\b(rm|mv|submodules?)\b/s;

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
  if (!existsSync(workspace)) throw new Error(`Could not start bash in ${workspace}, which is gone. Tell the user.`);
  // A `.git` file could otherwise lead to Muster's own repositories, such as that of the checkpoints.
  const avoidsData = ({ top, folders }: Repository) =>
    folders.every(
      (folder) => !isInside(host.dataFolder, folder) || (isInside(host.dataFolder, top) && isInside(top, folder)),
    );
  const checkout = checkoutOf(scope);
  const enclosing = repositoryOf(workspace);
  const exposesTooMuch = enclosing && enclosing.top !== workspace && holdsUserFiles(enclosing.top);
  const repository = enclosing && !exposesTooMuch && avoidsData(enclosing) ? enclosing : undefined;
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
  const own = [...host.ownFolders, ...['roles', 'skills'].map((name) => join(host.dataFolder, name))];
  const tools = [...system.readable, ...granted, ...own, ...skillFolders].filter(
    (path) => !isInside(top, path) || holdsUserFiles(top),
  );
  const gitFolders = [...(repository ? [commonFolderOf(repository)] : []), ...(checkout?.lenders ?? [])];
  const readable = [...tools, top, workspace, ...gitFolders].filter((path) => !writable.includes(path));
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
  // A checkout's git finds the project's history only through a mirror, so it has one even if nothing may be written.
  const users = repository && (checkout || writable.length > 0) ? [repository] : [];
  for (const folder of found.flatMap(({ repositories }) => repositories)) {
    const isCloned = checkout?.repositories.some(({ path }) => join(checkout.tree, nameOf(path), '.') === folder);
    const nested = folder !== top && (isCloned || isWritable(folder)) && repositoryAt(folder);
    if (!nested || !avoidsData(nested)) continue;
    if (isCloned || !(await memory.isTeamsRepository(commonFolderOf(nested)))) users.push(nested);
  }
  await Promise.all(
    users.map(
      ({ top }) =>
        !checkout && top !== workspace && isInside(workspace, top) && host.use(openApprovedContent).guardHooksOf(top),
    ),
  );
  const mirrored = subjectsOf(
    users,
    workspace,
    (directory) => checkout?.lenders ?? lendersOf(directory, host.dataFolder),
  );
  if (writable.length > 0) noteFirstCommand(workspace, host.dataFolder);
  const isMirrored = (path: string) => mirrored.some(({ directory }) => isInside(directory, path));
  const isSubmodule = ({ top, folders: [own] }: Repository) =>
    top !== workspace &&
    mirrored.some(({ directory }) => isInside(directory, own) && own.includes('/modules/', directory.length));
  const held = MOVES_SUBMODULES.test(command) ? users.filter((each) => !isSubmodule(each)) : users;
  const exposed = [...(await readOnlyPaths(held, host)), ...hardLinked].filter(
    (path) => isWritable(path) && !isMirrored(path),
  );
  return {
    folder: workspace,
    isReadonly: writable.length === 0,
    checkout,
    areas,
    granted,
    readOnly: exposed.filter((path) => !exposed.some((other) => other !== path && isInside(other, path))),
    sensitive: keys.filter((path) => !granted.includes(path) && areaOf(areas, path)?.access !== 'hidden'),
    top,
    gitDirectories: [...new Set(users.flatMap(({ folders }) => folders))],
    mirrored,
    covered: new Set(held.map(({ top }) => top)),
  };
}
