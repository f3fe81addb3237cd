// Reads one folder.
import { closeSync, constants, type Dirent, fstatSync, lstatSync, openSync, readdirSync, type Stats } from 'node:fs';
import { codeOf } from '../../platform/system-errors.ts';
import { bytesOf, type Path } from '../files/paths.ts';

const OUT_OF_REACH = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'EPERM', 'ENAMETOOLONG'];

export type Kind = 'file' | 'link' | 'folder' | 'other';

function kindFrom(entry: Dirent | Stats): Kind {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'folder';
  return entry.isSymbolicLink() ? 'link' : 'other';
}

/** Undefined if the path is gone, or a command could not read it either. */
function ifInReach<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (OUT_OF_REACH.includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

export function kindAt(path: Buffer): Kind | undefined {
  const stats = ifInReach(() => lstatSync(path, { throwIfNoEntry: false }));
  return stats && kindFrom(stats);
}

export function statFolder(path: Buffer, { followLink }: { followLink: boolean }): Stats | undefined {
  const flags = constants.O_RDONLY | constants.O_DIRECTORY | (followLink ? 0 : constants.O_NOFOLLOW);
  return ifInReach(() => {
    try {
      // Opening it makes a network's file system ask its server.
      const descriptor = openSync(path, flags);
      const stats = fstatSync(descriptor);
      closeSync(descriptor);
      return stats;
    } catch (error) {
      if (codeOf(error) === 'EACCES') return lstatSync(path);
      throw error;
    }
  });
}

/** Its owner may not search it, but could open it with chmod. */
export const isClosed = ({ uid, mode }: Stats): boolean => uid === process.getuid?.() && (mode & 0o500) !== 0o500;

/** Undefined if the folder cannot be read. */
export function listFolder(path: Buffer): Map<Path, Kind> | undefined {
  const entries = ifInReach(() => readdirSync(path, { withFileTypes: true, encoding: 'latin1' }));
  if (entries) return new Map(entries.map((entry) => [entry.name, kindFrom(entry)]));
  // Where a listing has no types, Node looks each entry up, and fails over a name that is not ASCII or has just gone.
  const names = ifInReach(() => readdirSync(path, 'latin1'));
  return names && new Map(names.map((name) => [name, kindAt(Buffer.concat([path, bytesOf(`/${name}`)])) ?? 'other']));
}
