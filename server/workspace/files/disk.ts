// Link-safe reads and writes. A command may swap a folder for a link at any moment, so callers give real paths,
// and whatever is opened is checked to be at that path.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { open, rm, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { bytesOf, nameOf, type Path, realPath, toPath } from './paths.ts';

/** Linux has a path for each descriptor, which leads to what was opened whatever has taken its name since. */
const DESCRIPTORS = fs.existsSync('/proc/self/fd') ? '/proc/self/fd/' : undefined;

const swapped = (path: Path): Error =>
  new Error(`${nameOf(path)} was moved or replaced by a link just now. Try again.`);

/** A path that stays on what was opened at `path`, whatever takes its name. */
export const heldPath = (descriptor: number, path: Path): Path => (DESCRIPTORS ? DESCRIPTORS + descriptor : path);

/** Opens a file or folder for reading, and throws if a link is any part of its path. */
export function openReal(path: Path): number {
  // With these flags, a pipe or link that has just taken the file's place neither blocks nor leads elsewhere.
  const { O_RDONLY, O_NONBLOCK, O_NOFOLLOW } = fs.constants;
  const descriptor = fs.openSync(bytesOf(path), O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
  try {
    const wanted = nameOf(path);
    const opened = DESCRIPTORS ? fs.readlinkSync(DESCRIPTORS + descriptor) : realPath(wanted);
    // A disk that ignores letter case may spell it otherwise, and a file may have been replaced just now.
    if ([wanted, `${wanted} (deleted)`].some((name) => name.toLowerCase() === opened.toLowerCase())) return descriptor;
    throw swapped(path);
  } catch (error) {
    fs.closeSync(descriptor);
    throw error;
  }
}

/** For a file that the caller has just found to be regular and within `limit`. Small reads are quickest without a thread. */
export function readRegularFile(file: Path, limit: number): { stats: fs.Stats; bytes: Buffer } {
  const descriptor = openReal(file);
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile() || stats.size > limit) throw swapped(file);
    const buffer = Buffer.allocUnsafe(stats.size);
    let size = 0;
    while (size < buffer.length) {
      const count = fs.readSync(descriptor, buffer, size, buffer.length - size, size);
      if (count === 0) break;
      size += count;
    }
    return { stats, bytes: buffer.subarray(0, size) };
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Reads a file for a tool or a route, whose errors call it `name`. Undefined if there is no such file. */
export function readBytes(file: string, name: string, limit: number): Buffer | undefined {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new Refusal('invalid', `${name} is a folder, not a file.`);
  if (!stats.isFile()) throw new Refusal('invalid', `${name} is a pipe, socket or device, not a regular file.`);
  if (stats.size > limit) throw new Refusal('too_large', `${name} is over the limit of ${limit / 1024 / 1024} MB.`);
  return readRegularFile(toPath(file), limit).bytes;
}

/** Makes `folder` if it is missing, and gives `change` a path that stays on it even if a link takes its name. */
export async function holdFolder<Result>(
  folder: Path,
  { flush }: { flush: boolean },
  change: (held: Path) => Promise<Result>,
): Promise<Result> {
  if (!fs.statSync(bytesOf(folder), { throwIfNoEntry: false })) {
    const make = async (parent: Path) => fs.mkdirSync(bytesOf(join(parent, basename(folder))), { recursive: true });
    await holdFolder(dirname(folder), { flush }, make);
  }
  const descriptor = openReal(folder);
  const held = heldPath(descriptor, folder);
  try {
    const result = await change(held);
    if (flush) await promisify(fs.fsync)(descriptor);
    return result;
  } catch (error) {
    if (error instanceof Error && 'syscall' in error)
      error.message = error.message.replaceAll(held, () => nameOf(folder));
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** `holdFolder` for an ordinary path. The folder's changes are on disk when it resolves. */
export const inFolder = <Result>(folder: string, change: (held: string) => Promise<Result>): Promise<Result> =>
  holdFolder(toPath(folder), { flush: true }, (held) => change(nameOf(held)));

export const tempNameOf = (id: string): string => `.muster-${id}.tmp`;

interface Replacement {
  bytes: Uint8Array;
  /** Makes a link, whose target is `bytes`. */
  isLink?: boolean;
  /** Without it, the file gets the usual permissions of a new one. */
  mode?: number;
  owner?: { uid: number; gid: number };
  /** Names the temporary file, so that one which a crash leaves can be found. */
  tempId?: string;
  /** Runs just before the file is replaced, and may throw to prevent that. */
  confirm?(): void;
}

async function createFile(file: Buffer, { bytes, mode, owner }: Replacement): Promise<void> {
  const handle = await open(file, 'wx', mode === undefined ? 0o666 : 0o600);
  try {
    await handle.writeFile(bytes);
    // Only a privileged server may give a file away.
    if (owner) await handle.chown(owner.uid, owner.gid).catch(() => {});
    if (mode !== undefined) await handle.chmod(mode);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Replaces `file` atomically. Its folder must be held, or be one that only Muster writes to. */
export async function replaceFile(file: Path, replacement: Replacement): Promise<void> {
  const { bytes, isLink, tempId = randomUUID(), confirm } = replacement;
  const temp = bytesOf(join(dirname(file), tempNameOf(tempId)));
  try {
    await (isLink ? symlink(Buffer.from(bytes), temp) : createFile(temp, replacement));
    confirm?.();
    // After a confirmation nothing else may run first. Other renames can be slow, so they leave the event loop free.
    if (confirm) fs.renameSync(temp, bytesOf(file));
    else await fs.promises.rename(temp, bytesOf(file));
  } catch (error) {
    await rm(temp, { force: true });
    throw error;
  }
}

/** Writes a file for a tool or an editor: atomically, durably, and with the owner and permissions that it had. */
export async function writeBytes(file: string, bytes: Uint8Array, confirm: () => void): Promise<void> {
  const old = fs.statSync(file, { throwIfNoEntry: false });
  // A rename needs only the folder's permission, so it would replace a read-only file.
  if (old) fs.accessSync(file, fs.constants.W_OK);
  await inFolder(dirname(file), (folder) =>
    replaceFile(toPath(join(folder, basename(file))), { bytes, mode: old?.mode, owner: old, confirm }),
  );
}
