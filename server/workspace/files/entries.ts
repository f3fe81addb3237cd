// Files and links in a folder that others write to. No link is ever followed, so nothing outside it is read or written.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { open, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from './paths.ts';

/** A relative path with one character for each byte, because a file's name need not be UTF-8. */
export type Path = string;

export const toPath = (name: string): Path => Buffer.from(name).toString('latin1');
export const nameOf = (path: Path): string => Buffer.from(path, 'latin1').toString();
export const locate = (root: string, path: Path): Buffer => Buffer.from(join(toPath(root), path), 'latin1');

/** The folders that lead to `path`, outermost first. */
export const parentsOf = (path: Path): Path[] =>
  [...path.matchAll(/\/(?=.)/gs)].map(({ index }) => path.slice(0, index));

export const LINK = 0o120000;

/** `mode` is a file's permissions, or `LINK`, whose bytes are its target. */
export interface Entry {
  mode: number;
  bytes: Buffer;
}

export const modeOf = (stats: fs.Stats): number => (stats.isSymbolicLink() ? LINK : stats.mode & 0o777);
export const isFileOrLink = (stats?: fs.Stats): stats is fs.Stats =>
  Boolean(stats?.isFile() || stats?.isSymbolicLink());

/**
 * What has this very path. Nothing does if a link or a file stands where one of its folders should.
 * `checked` collects the folders where none did, for a caller that looks at many paths and reads none.
 */
export function statEntry(root: string, path: Path, checked?: Set<Path>): fs.Stats | undefined {
  try {
    const stats = fs.lstatSync(locate(root, path), { throwIfNoEntry: false });
    if (!stats || checked?.has(dirname(path))) return stats;
    const folder = locate(root, dirname(path));
    if (!fs.realpathSync.native(folder, 'buffer').equals(folder)) return undefined;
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
  const { O_RDONLY, O_NONBLOCK, O_NOFOLLOW } = fs.constants;
  const descriptor = fs.openSync(locate(root, path), O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
  try {
    const opened = fs.fstatSync(descriptor);
    if (!opened.isFile() || opened.ino !== statEntry(root, path)?.ino) throw new Error('it moved while it was read');
    return { mode: modeOf(opened), bytes: fs.readFileSync(descriptor) };
  } finally {
    fs.closeSync(descriptor);
  }
}

export const draftName = (id: string): string => `.muster-${id}.tmp`;

/** Puts `entry` at `file`, whole or not at all, and durably. With `draftId`, the draft that a crash leaves can be found. */
export async function replaceFile(
  file: Buffer | string,
  { mode, bytes }: Entry,
  draftId: string = randomUUID(),
): Promise<void> {
  const folder = dirname(Buffer.from(file).toString('latin1'));
  const draft = Buffer.from(join(folder, draftName(draftId)), 'latin1');
  try {
    if (mode === LINK) await symlink(bytes, draft);
    else {
      const handle = await open(draft, 'wx', 0o600);
      try {
        await handle.writeFile(bytes);
        await handle.chmod(mode);
        await handle.sync();
      } finally {
        await handle.close();
      }
    }
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

function removeEmptyFolders(root: string, path: Path): void {
  for (const name of fs.readdirSync(locate(root, path), 'latin1')) {
    if (!statEntry(root, `${path}/${name}`)?.isDirectory()) throw new Error('a folder with files has taken its place');
    removeEmptyFolders(root, `${path}/${name}`);
  }
  fs.rmdirSync(locate(root, path));
}

/** Null removes the file or link. */
export async function writeEntry(root: string, path: Path, entry: Entry | null, draftId?: string): Promise<void> {
  const stats = statEntry(root, path);
  if (!entry) return isFileOrLink(stats) ? fs.unlinkSync(locate(root, path)) : undefined;
  if (stats?.isDirectory()) removeEmptyFolders(root, path);
  for (const parent of parentsOf(path)) {
    const found = statEntry(root, parent);
    if (!found) fs.mkdirSync(locate(root, parent));
    else if (!found.isDirectory()) throw new Error(`${nameOf(parent)} is no longer a folder`);
  }
  if (fs.realpathSync.native(root) !== root) throw new Error('a link has taken the place of the workspace');
  await replaceFile(locate(root, path), entry, draftId);
}

/** Removes the folders of `path` that are empty, as far up as `isUnwanted` agrees. */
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

/** Whether it is known to have existed at `time`. The file system's clock lags a little, and some keep no such time. */
export const isOlderThan = ({ birthtimeMs }: fs.Stats, time: number): boolean =>
  birthtimeMs > 0 && birthtimeMs < time - 20;
