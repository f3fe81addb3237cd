// The contents of files, as git objects. A loose object is written and read without starting git.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { deflate, deflateSync, inflate } from 'node:zlib';
import { replaceFile, tempNameOf } from '../files/disk.ts';
import type { Entry } from '../files/entries.ts';
import { toPath } from '../files/paths.ts';
import { syncSoon } from '../files/sync-soon.ts';
import { runGit } from './git.ts';

export const MAX_STORED_BYTES = 10 * 2 ** 20;
const READ_AT_ONCE = 32;
/** Up to this size, compressing takes less time than handing it to a thread. */
const MAX_DEFLATED_AT_ONCE = 2 ** 15;

/** A file or link as its mode and the id of its content. Null means that there is none. */
export type Version = { mode: number; blob: string } | null;

export const isSameVersion = (a: Version, b: Version): boolean => a?.blob === b?.blob && a?.mode === b?.mode;

const headerOf = (bytes: Buffer): Buffer => Buffer.from(`blob ${bytes.length}\0`);
const fileOf = (directory: string, blob: string): string => join(directory, 'objects', blob.slice(0, 2), blob.slice(2));

export const blobIdOf = (bytes: Buffer): string =>
  createHash('sha1').update(headerOf(bytes)).update(bytes).digest('hex');
export const versionOf = (entry: Entry | null): Version => entry && { mode: entry.mode, blob: blobIdOf(entry.bytes) };

/** Stores an entry's content in the git directory. Unless `durably`, it reaches the disk a moment later. */
export async function storeEntry(directory: string, entry: Entry | null, { durably = true } = {}): Promise<Version> {
  const version = versionOf(entry);
  if (!entry || !version) return version;
  const file = fileOf(directory, version.blob);
  // A power cut can leave an empty file.
  if (statSync(file, { throwIfNoEntry: false })?.size) return version;
  const object = Buffer.concat([headerOf(entry.bytes), entry.bytes]);
  const isSmall = object.length <= MAX_DEFLATED_AT_ONCE;
  const bytes = isSmall ? deflateSync(object, { level: 1 }) : await promisify(deflate)(object, { level: 1 });
  mkdirSync(dirname(file), { recursive: true });
  if (durably) await replaceFile(toPath(file), { mode: 0o400, bytes });
  else {
    const temp = join(dirname(file), tempNameOf(randomUUID()));
    writeFileSync(temp, bytes, { mode: 0o400 });
    renameSync(temp, file);
    syncSoon(file);
  }
  return version;
}

async function readPacked(directory: string, blobs: string[]): Promise<Map<string, Buffer>> {
  const found = new Map<string, Buffer>();
  const output = await runGit([`--git-dir=${directory}`, 'cat-file', '--batch'], { input: `${blobs.join('\n')}\n` });
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    const [blob = '', , size] = output.toString('latin1', at, start).split(' ');
    if (size) found.set(blob, output.subarray(start, start + Number(size)));
    at = size ? start + Number(size) + 1 : start;
  }
  return found;
}

/** Yields each item with a function that loads its version, or throws if that is lost. Packs are read in batches. */
export async function* withEntries<Item>(
  directory: string,
  items: readonly Item[],
  versionIn: (item: Item) => Version,
  atOnce = READ_AT_ONCE,
): AsyncGenerator<[Item, () => Promise<Entry | null>]> {
  for (let at = 0; at < items.length; at += atOnce) {
    const batch = items.slice(at, at + atOnce);
    const blobs = batch.flatMap((item) => versionIn(item)?.blob ?? []);
    let packed: Promise<Map<string, Buffer>> | undefined;

    async function bytesOf(blob: string): Promise<Buffer> {
      // Pruning may move it into a pack at any moment.
      const file = fileOf(directory, blob);
      const loose = existsSync(file) ? await readFile(file).catch(() => undefined) : undefined;
      if (loose?.length) {
        const object = await promisify(inflate)(loose);
        return object.subarray(object.indexOf(0) + 1);
      }
      packed ??= readPacked(directory, blobs);
      const bytes = (await packed).get(blob);
      if (!bytes) throw new Error('its checkpoint is missing');
      return bytes;
    }
    for (const item of batch) {
      const version = versionIn(item);
      yield [item, async () => version && { mode: version.mode, bytes: await bytesOf(version.blob) }];
    }
  }
}

/** Removes every object but `wanted`. */
export async function prune(directory: string, wanted: Set<string>): Promise<void> {
  const objects = join(directory, 'objects');
  const files = readdirSync(objects, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  let stays = (file: string): boolean => wanted.has(file.slice(objects.length).replaceAll('/', ''));
  if (files.some((file) => file.endsWith('.pack'))) {
    const args = [`--git-dir=${directory}`, 'pack-objects', '-q', '--window=0', join(objects, 'pack/pack')];
    const input = [...wanted].map((name) => `${name}\n`).join('');
    const pack = (await runGit(args, { input })).toString().trim();
    stays = (file) => file.includes(`/pack-${pack}.`);
  }
  for (const file of files) if (!stays(file)) await rm(file);
}
