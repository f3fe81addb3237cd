import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { accessSync, closeSync, constants, openSync, readSync, renameSync, statSync } from 'node:fs';
import { type FileHandle, mkdir, open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export const MAX_FILE_BYTES = 10 * 1024 * 1024;

export const tooLarge = (name: string): Error =>
  new Error(`${name} is over the limit of 10 MB. Use search_files or run_command for a file of that size.`);

export interface TextFile {
  text: string;
  /** False when the bytes are not UTF-8, so that writing `text` back would damage them. */
  exact: boolean;
}

/** Reads a real path, which errors call `name`. Synchronous, since a small file costs less than a hop to a thread. */
export function readText(file: string, name: string): TextFile | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new Error(`${name} is a folder. Use list_files to see what it holds.`);
  if (!stats.isFile()) throw new Error(`${name} is a pipe, socket or device. Use a regular file.`);
  if (stats.size > MAX_FILE_BYTES) throw tooLarge(name);

  const buffer = Buffer.allocUnsafe(stats.size);
  let size = 0;
  // The flags keep a pipe or link that has just taken the file's place from blocking or leading elsewhere.
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    for (let count = -1; count !== 0 && size < buffer.length; size += count) {
      count = readSync(descriptor, buffer, size, buffer.length - size, size);
    }
  } finally {
    closeSync(descriptor);
  }
  const bytes = buffer.subarray(0, size);
  if (bytes.includes(0)) throw new Error(`${name} is binary, not UTF-8 text. Use run_command to work with it.`);
  return { text: bytes.toString(), exact: isUtf8(bytes) };
}

async function flush(opening: Promise<FileHandle>, fill?: (handle: FileHandle) => Promise<void>): Promise<void> {
  const handle = await opening;
  try {
    await fill?.(handle);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Replaces a file whole or not at all, and durably. `confirm` runs at the last moment, and may throw to call it off. */
export async function writeText(file: string, text: string, confirm: () => void): Promise<void> {
  const old = statSync(file, { throwIfNoEntry: false });
  // Renaming asks only for the folder's permission, so a read-only file would not object.
  if (old) accessSync(file, constants.W_OK);
  const created = await mkdir(dirname(file), { recursive: true });
  const draft = join(dirname(file), `.muster-${randomUUID()}.tmp`);
  try {
    await flush(open(draft, 'wx', old ? 0o600 : 0o666), async (handle) => {
      await handle.writeFile(text);
      if (!old) return;
      // Only a privileged server may give a file away.
      await handle.chown(old.uid, old.gid).catch(() => {});
      await handle.chmod(old.mode);
    });
    confirm();
    renameSync(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  // A new name is durable once the folder that lists it is.
  for (let entry = file; entry.length >= (created ?? file).length; entry = dirname(entry)) {
    await flush(open(dirname(entry), 'r'));
  }
}
