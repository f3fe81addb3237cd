// A folder's files and links as git sees them: a link is content and is never followed. Paths are relative to `root`.

import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../../platform/system-errors.ts';
import { holdFolder, readRegularFile, replaceFile } from './disk.ts';
import { locate, nameOf, type Path, toPath } from './paths.ts';
import { TICK_MS } from './stamps.ts';

/** The folders that lead to `path`, outermost first. */
export const parentsOf = (path: Path): Path[] =>
  [...path.matchAll(/\/(?=.)/gs)].map(({ index }) => path.slice(0, index));

export const LINK = 0o120000;

/** A file or a link. `mode` is a file's permissions, or `LINK`, in which case `bytes` are the link's target. */
export interface Entry {
  mode: number;
  bytes: Buffer;
}

export const modeOf = (stats: fs.Stats): number => (stats.isSymbolicLink() ? LINK : stats.mode & 0o777);
export const isFileOrLink = (stats?: fs.Stats): stats is fs.Stats =>
  Boolean(stats?.isFile() || stats?.isSymbolicLink());

/**
 * Like `lstat`, but undefined if any folder on the way is a link or a file, or if macOS finds it under another spelling.
 * `checked` remembers the folders that passed, for a caller that looks at many paths and reads none.
 */
export function statEntry(root: string, path: Path, checked?: Set<Path>): fs.Stats | undefined {
  try {
    const stats = fs.lstatSync(locate(root, path), { throwIfNoEntry: false });
    if (!stats || checked?.has(dirname(path))) return stats;
    const location = locate(root, stats.isFile() && stats.nlink === 1 ? path : dirname(path));
    if (!fs.realpathSync.native(location, 'buffer').equals(location)) return undefined;
    checked?.add(dirname(path));
    return stats;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** Null if no file or link is there. */
export function readEntry(root: string, path: Path, maxBytes: number): Entry | null {
  const stats = statEntry(root, path);
  if (!isFileOrLink(stats)) return null;
  if (stats.isSymbolicLink()) return { mode: LINK, bytes: fs.readlinkSync(locate(root, path), 'buffer') };
  if (stats.size > maxBytes) throw new Error(`it is over ${maxBytes / 2 ** 20} MB`);
  const opened = readRegularFile(join(toPath(root), path), maxBytes);
  if (opened.stats.ino !== statEntry(root, path)?.ino) throw new Error('it moved while it was read');
  return { mode: modeOf(opened.stats), bytes: opened.bytes };
}

function removeEmptyFolders(root: string, path: Path): void {
  for (const name of fs.readdirSync(locate(root, path), 'latin1')) {
    if (!statEntry(root, `${path}/${name}`)?.isDirectory()) throw new Error('a folder with files has taken its place');
    removeEmptyFolders(root, `${path}/${name}`);
  }
  fs.rmdirSync(locate(root, path));
}

/** Null removes the file or link. */
export async function writeEntry(root: string, path: Path, entry: Entry | null, tempId?: string): Promise<void> {
  const stats = statEntry(root, path);
  if (!entry) return isFileOrLink(stats) ? fs.unlinkSync(locate(root, path)) : undefined;
  if (stats?.isDirectory()) removeEmptyFolders(root, path);
  const obstacle = parentsOf(path).find((parent) => statEntry(root, parent)?.isDirectory() === false);
  if (obstacle) throw new Error(`${nameOf(obstacle)} is no longer a folder`);
  if (fs.realpathSync.native(root) !== root) throw new Error('a link has taken the place of the workspace');
  await holdFolder(join(toPath(root), dirname(path)), { flush: false }, (folder) =>
    replaceFile(join(folder, basename(path)), { ...entry, isLink: entry.mode === LINK, tempId }),
  );
}

/** Removes the empty folders above `path`, innermost first, for as long as `isUnwanted` agrees. */
export function removeEmptyParents(
  root: string,
  path: Path,
  isUnwanted: (folder: Path, stats: fs.Stats) => boolean,
): void {
  for (const parent of parentsOf(path).reverse()) {
    const stats = statEntry(root, parent);
    if (!stats?.isDirectory() || !isUnwanted(parent, stats)) return;
    try {
      fs.rmdirSync(locate(root, parent));
    } catch {
      return;
    }
  }
}

/** Whether the file certainly existed at `time`. Some file systems record no birth time. */
export const isOlderThan = ({ birthtimeMs }: fs.Stats, time: number): boolean =>
  birthtimeMs > 0 && birthtimeMs < time - TICK_MS;
