// What a loader reads through: the disk itself, or the disk with approved content in the place of the guarded files.
import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { LINK, parentsOf } from '../files/entries.ts';
import { isInside } from '../files/paths.ts';
import { type Stamp, stampOf } from '../files/stamps.ts';
import { follow, kindOf, nameIn } from './reach.ts';
import type { FolderRecord } from './record.ts';
import type { Contents } from './versions.ts';

interface Listed {
  name: string;
  isLink: boolean;
  /** False for a link to a folder. */
  isFolder: boolean;
}

/** Paths are absolute, and links are followed. */
export interface Files {
  stampOf(path: string): Stamp;
  isFolder(path: string): boolean;
  /** Throws if nothing is there, as do the next two. */
  realPath(path: string): string;
  list(folder: string): Listed[];
  read(file: string, maxBytes: number): Buffer;
}

const tooLarge = (maxBytes: number): Error => new Error(`it is larger than ${maxBytes / 2 ** 20} MB`);
const systemError = (code: string, path: string): Error => Object.assign(new Error(`${code}: ${path}`), { code, path });

export const linkOnDisk = (path: string): string | undefined =>
  unlessFails(() => (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined));

/** A link in the place of the guarded folder, or of one above it, could be a command's, so it is not followed. */
export const unguardedLink = (root: string, path: string): string | undefined =>
  isInside(path, root) ? undefined : linkOnDisk(path);

export const disk: Files = {
  stampOf,
  isFolder: (path) => unlessFails(() => statSync(path).isDirectory()) ?? false,
  realPath: (path) => realpathSync.native(path),
  list: (folder) =>
    readdirSync(folder, { withFileTypes: true }).map((entry) => ({
      name: entry.name,
      isLink: entry.isSymbolicLink(),
      isFolder: entry.isDirectory(),
    })),
  read(file, maxBytes) {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > maxBytes) throw tooLarge(maxBytes);
    // Some system files claim to be empty and never end.
    return stats.size === 0 ? Buffer.alloc(0) : readFileSync(file);
  },
};

/** It never looks at a guarded file itself, so no command can change what it gives, even in the middle of a read. */
export function approvedFiles({ root, approved, reach }: FolderRecord, contents: Contents): Files {
  const folders = new Map<string, Map<string, Listed>>();
  for (const [name, { mode }] of approved) {
    for (const path of [...parentsOf(name), name]) {
      const [parent, isFolder] = [join(root, dirname(path)), path !== name];
      const listed = { name: basename(path), isFolder, isLink: !isFolder && mode === LINK };
      folders.set(parent, (folders.get(parent) ?? new Map()).set(path, listed));
    }
  }
  const folderStamp = Symbol('approved');

  function guardedName(path: string): string | undefined {
    const name = nameIn(root, path);
    return name !== undefined && kindOf(reach, name) ? name : undefined;
  }

  function linkAt(path: string): string | undefined {
    const name = guardedName(path);
    if (name === undefined) return unguardedLink(root, path);
    const version = approved.get(name);
    return version?.mode === LINK ? contents.read(version).toString() : undefined;
  }

  /** Nothing but `real` if the path is not guarded. */
  function find(path: string) {
    const real = follow(path, linkAt);
    const name = guardedName(real);
    if (name === undefined) return { real };
    return { real, isGuarded: true, version: approved.get(name), listing: folders.get(real) };
  }

  function require(path: string): ReturnType<typeof find> {
    const found = find(path);
    if (found.isGuarded && !found.version && !found.listing) throw systemError('ENOENT', path);
    return found;
  }

  return {
    stampOf(path) {
      const found = unlessFails(() => find(path));
      if (!found) return 'unreadable';
      if (!found.isGuarded) return disk.stampOf(found.real);
      if (found.listing) return folderStamp;
      return found.version ? `${found.real} ${found.version.id}` : 'missing';
    },
    isFolder(path) {
      const found = unlessFails(() => find(path));
      return found !== undefined && (found.isGuarded ? found.listing !== undefined : disk.isFolder(found.real));
    },
    realPath(path) {
      const { real, isGuarded } = require(path);
      return isGuarded ? real : disk.realPath(real);
    },
    list(folder) {
      const { real, isGuarded, version, listing } = require(folder);
      if (!isGuarded) return disk.list(real);
      if (!listing) throw version?.fault ? new Error(version.fault) : systemError('ENOTDIR', folder);
      return [...listing.values()];
    },
    read(file, maxBytes) {
      const { real, isGuarded, version } = require(file);
      if (!isGuarded) return disk.read(real, maxBytes);
      if (!version) throw new Error('it is not a regular file');
      const bytes = contents.read(version);
      if (bytes.length > maxBytes) throw tooLarge(maxBytes);
      return bytes;
    },
  };
}
