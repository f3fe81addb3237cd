// Which folders are guarded: each one that a command has run in, and each other whose files such a command could reach.
import { cpSync, lstatSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { oncePer } from '../../../shared/util/once.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import { parentsOf } from '../files/entries.ts';
import { isFolder, isInside, realPath, tryRealPath, tryStat } from '../files/paths.ts';
import { identityOf, TICK_MS } from '../files/stamps.ts';
import { type GuardedFolder, guardFolder } from './guarded-folder.ts';
import type { FolderInfo, Ledger } from './ledger.ts';
import { SOURCES } from './sources.ts';

const LINKS_STALE_MS = 5000;

/** Undefined where the disk keeps no birth time, since the inode alone could be that of a deleted folder. */
function folderIdOf(folder: string): string | undefined {
  const stats = tryStat(folder);
  return stats?.birthtimeMs ? identityOf(stats) : undefined;
}

/** The links in a folder, down to `depth`: a role or skill is often kept elsewhere and linked in. */
function linksIn(folder: string, depth: number): string[] {
  if (depth === 0) return [];
  return (unlessFails(() => (isFolder(folder) ? readdirSync(folder, { withFileTypes: true }) : [])) ?? []).flatMap(
    (entry) => {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) return [path];
      return entry.isDirectory() ? linksIn(path, depth - 1) : [];
    },
  );
}

/** When a file and each folder above it last changed or moved. */
const timesOf = (root: string, name: string): number[] =>
  [...parentsOf(name), name].map((path) => unlessFails(() => lstatSync(join(root, path)).ctimeMs) ?? 0);

export type Folders = ReturnType<typeof createFolders>;

export function createFolders({ dataFolder, settings }: Host, ledger: Ledger) {
  const home = realPath(homedir());
  const opened = new Map<string, GuardedFolder>();
  const destinations = new LRUCache<string, string[]>({ max: 256, ttl: LINKS_STALE_MS });
  const isReachedAmong = oncePer((_: ReadonlyMap<string, FolderInfo>) => new Map<string, boolean>());

  /** Where a folder's guarded paths and the links in them lead. */
  function destinationsOf(root: string): string[] {
    const paths =
      destinations.get(root) ??
      SOURCES.map(({ path }) => join(root, path))
        .filter((path) => !isInside(dataFolder, path))
        .flatMap((path) => [path, ...linksIn(path, 2)])
        .map(tryRealPath);
    destinations.set(root, paths, { noUpdateTTL: true });
    return paths;
  }

  /** Whether a command in `tree` can write to files of `root`: as a part of it, or through links, as to a user's dotfiles. */
  const reaches = (tree: string, root: string): boolean =>
    isInside(tree, root) ||
    (isInside(root, tree) && destinationsOf(root).some((path) => isInside(tree, path) || isInside(path, tree)));

  function earlierPlaceOf(root: string): FolderInfo | undefined {
    const folderId = folderIdOf(root);
    return [...ledger.folders().values()].find((other) => folderId && other.folderId === folderId);
  }

  /** There is no earlier content to compare with, so the times of the files must tell what a command may have written. */
  function begin(folder: GuardedFolder, isCommandStarting: boolean): void {
    const { root } = folder;
    const others = [...ledger.folders().values()];
    const moved = earlierPlaceOf(root);
    if (moved) cpSync(ledger.placeOf(moved.root), ledger.placeOf(root), { recursive: true });
    const marks = ledger.marks().filter(({ tree }) => isInside(tree, root) || isInside(root, tree));
    const isBusy = marks.length > (isCommandStarting ? 1 : 0);
    const isSuspect = (name: string): boolean =>
      others.some(({ root: tree, commandsSince = Infinity }) => {
        if (!isInside(tree, join(root, name))) return false;
        const until = isBusy && marks.some((mark) => mark.tree === tree) ? Infinity : ledger.lastCommandEnd(tree);
        return timesOf(root, name).some((time) => time > commandsSince - TICK_MS && time <= until);
      });
    folder.update(undefined, (name, kind) => kind === 'muster' && isSuspect(name));
    ledger.list({ root, folderId: folderIdOf(root) });
  }

  /** Guards the folder from now on. A command that is only starting has a mark, but has written nothing. */
  function open(root: string, { isCommandStarting = false } = {}): GuardedFolder {
    const folder = opened.get(root) ?? guardFolder(root, ledger, dataFolder);
    opened.set(root, folder);
    if (!ledger.folders().has(root))
      ledger.locked(() => ledger.folders().has(root) || begin(folder, isCommandStarting));
    return folder;
  }

  /** The folders, guarded or not yet, whose files a command in `tree` could change. */
  function rootsAround(tree: string): string[] {
    const listed = [...ledger.folders().keys()].filter((root) => isInside(tree, root) || isInside(root, tree));
    const others = [home, ...settings().trusted].filter((root) => reaches(tree, root));
    return [...new Set([tree, ...listed, ...others])].filter((root) => !isInside(dataFolder, root));
  }

  /** Nothing if no command has ever been able to change its files. */
  function find(root: string): GuardedFolder | undefined {
    const listed = ledger.folders();
    const isReached =
      isReachedAmong(listed).get(root) ??
      (listed.has(root) || [...listed.values()].some((info) => info.commandsSince && reaches(info.root, root)));
    isReachedAmong(listed).set(root, isReached);
    return isReached || earlierPlaceOf(root) ? open(root) : undefined;
  }

  /** Those of the workspace, the workspaces in it and around it, and the home folder, each up to date. */
  function guardedAround(workspace: string): GuardedFolder[] {
    const all = [...new Set([...rootsAround(workspace), home])].flatMap((root) => find(root) ?? []);
    for (const folder of all) folder.settle();
    return all;
  }

  return { home, open, find, destinationsOf, rootsAround, guardedAround };
}
