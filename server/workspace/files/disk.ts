// Reads and writes at real paths. A command may swap a folder for a link at any moment, so what is opened is checked.
import { randomUUID } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fsync,
  mkdirSync,
  openSync,
  readlinkSync,
  readSync,
  renameSync,
  statSync,
} from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { realPath } from './paths.ts';

/** Linux has a path for each descriptor, which leads to what was opened whatever has taken its name since. */
const DESCRIPTORS = existsSync('/proc/self/fd') ? '/proc/self/fd/' : undefined;
const flush = promisify(fsync);

function openReal(path: string): number {
  // With these flags, a pipe or link that has just taken the file's place neither blocks nor leads elsewhere.
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const opened = DESCRIPTORS ? readlinkSync(DESCRIPTORS + descriptor) : realPath(path);
    // A disk that ignores letter case may spell it otherwise, and a file may have been replaced just now.
    if ([path, `${path} (deleted)`].some((name) => name.toLowerCase() === opened.toLowerCase())) return descriptor;
    throw new Error(`${path} was moved or replaced by a link just now. Try again.`);
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}

/** Reads a file, which errors call `name`. Synchronous, since a small file costs less than a hop to a thread. */
export function readBytes(file: string, name: string, limit: number): Buffer | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new Refusal('invalid', `${name} is a folder, not a file.`);
  if (!stats.isFile()) throw new Refusal('invalid', `${name} is a pipe, socket or device, not a regular file.`);
  if (stats.size > limit) throw new Refusal('too_large', `${name} is over the limit of ${limit / 1024 / 1024} MB.`);

  const buffer = Buffer.allocUnsafe(stats.size);
  let size = 0;
  const descriptor = openReal(file);
  try {
    for (let count = -1; count !== 0 && size < buffer.length; size += count) {
      count = readSync(descriptor, buffer, size, buffer.length - size, size);
    }
  } finally {
    closeSync(descriptor);
  }
  return buffer.subarray(0, size);
}

/** Makes `folder` if need be, gives `change` a path that stays on it, and then makes its entries durable. */
export async function inFolder<Result>(folder: string, change: (held: string) => Promise<Result>): Promise<Result> {
  if (!statSync(folder, { throwIfNoEntry: false })) {
    await inFolder(dirname(folder), async (above) => mkdirSync(join(above, basename(folder)), { recursive: true }));
  }
  const descriptor = openReal(folder);
  const held = DESCRIPTORS ? DESCRIPTORS + descriptor : folder;
  try {
    const result = await change(held);
    await flush(descriptor);
    return result;
  } catch (error) {
    if (error instanceof Error && 'syscall' in error) error.message = error.message.replaceAll(held, () => folder);
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** Replaces a file whole or not at all, and durably. `confirm` runs at the last moment, and may throw to call it off. */
export async function writeBytes(file: string, bytes: Uint8Array, confirm: () => void): Promise<void> {
  const old = statSync(file, { throwIfNoEntry: false });
  // Renaming asks only for the folder's permission, so a read-only file would not object.
  if (old) accessSync(file, constants.W_OK);
  await inFolder(dirname(file), async (folder) => {
    const draft = join(folder, `.muster-${randomUUID()}.tmp`);
    const handle = await open(draft, 'wx', old ? 0o600 : 0o666);
    try {
      await handle.writeFile(bytes);
      if (old) {
        // Only a privileged server may give a file away.
        await handle.chown(old.uid, old.gid).catch(() => {});
        await handle.chmod(old.mode);
      }
      await handle.sync();
      confirm();
      renameSync(draft, join(folder, basename(file)));
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    } finally {
      await handle.close();
    }
  });
}
