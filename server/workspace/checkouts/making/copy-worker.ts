// Copies files, on a thread of its own. Import it dynamically, to keep it a file of its own.
import { createHash, type Hash } from 'node:crypto';
import * as fs from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { codeOf } from '../../../platform/system-errors.ts';
import { byFolder, type Done, inRealFolder } from '../../copying/in-threads.ts';
import { heldPath } from '../../files/disk.ts';
import { bytesOf, type Path } from '../../files/paths.ts';
import { type IndexEntry, indexEntryOf } from './index-entry.ts';

export const file = new URL(import.meta.url);

export interface Settings {
  from: Path;
  to: Path;
  /** Whether each copy gets an entry for git's index. */
  isIndexed: boolean;
}

/** A larger file is cloned where the disk can do that, and then takes no room. */
const buffer = Buffer.allocUnsafe(64 * 1024);
/** It has gone or changed meanwhile, or cannot be read. */
const LEFT_OUT = ['ENOENT', 'EINVAL', 'EACCES', 'ENXIO'];
const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK, COPYFILE_EXCL, COPYFILE_FICLONE } = fs.constants;

const hashFor = (size: number): Hash => createHash('sha1').update(`blob ${size}\0`);

function hashOfFile(path: Buffer): Hash {
  const descriptor = fs.openSync(path, 'r');
  try {
    const hash = hashFor(fs.fstatSync(descriptor).size);
    for (let count = 1; count > 0; hash.update(buffer.subarray(0, count))) count = fs.readSync(descriptor, buffer);
    return hash;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Returns a way to hash the content, unless `source` is no file. Times are kept, because `make` and compilers go by them. */
function copyFile(source: Path, target: Buffer): (() => Hash) | undefined {
  const input = fs.openSync(bytesOf(source), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    const stats = fs.fstatSync(input);
    const times = [stats.atimeMs / 1000, stats.mtimeMs / 1000] as const;
    if (!stats.isFile()) return undefined;
    if (stats.size > buffer.length) {
      fs.copyFileSync(bytesOf(heldPath(input, source)), target, COPYFILE_EXCL | COPYFILE_FICLONE);
      fs.utimesSync(target, ...times);
      return () => hashOfFile(target);
    }
    const size = fs.readSync(input, buffer, 0, buffer.length, 0);
    const output = fs.openSync(target, 'wx', stats.mode & 0o777);
    try {
      for (let at = 0; at < size; ) at += fs.writeSync(output, buffer, at, size - at);
      fs.futimesSync(output, ...times);
    } finally {
      fs.closeSync(output);
    }
    return () => hashFor(size).update(buffer.subarray(0, size));
  } finally {
    fs.closeSync(input);
  }
}

function copyFileOrLink(source: Path, target: Buffer): (() => Hash) | undefined {
  try {
    return copyFile(source, target);
  } catch (error) {
    if (codeOf(error) !== 'ELOOP') throw error;
    const bytes = fs.readlinkSync(bytesOf(source), 'buffer');
    fs.symlinkSync(bytes, target);
    return () => hashFor(bytes.length).update(bytes);
  }
}

/** A path that ends with a slash stands for all that the folder holds. */
function run({ from, to, isIndexed }: Settings, paths: Path[]): Done<IndexEntry> {
  const done: Done<IndexEntry> = { results: [], found: [] };

  function copy(held: Path, folder: Path, name: Path): void {
    const target = bytesOf(`${to}/${folder}${name}`);
    try {
      const hash = copyFileOrLink(`${held}/${name}`, target);
      if (!hash || !isIndexed) return;
      done.results.push(indexEntryOf(folder + name, hash().digest('hex'), fs.lstatSync(target, { bigint: true })));
    } catch (error) {
      if (LEFT_OUT.includes(codeOf(error) ?? '')) return;
      if (codeOf(error) !== 'EEXIST') throw error;
      // A crash may have left half of it.
      fs.unlinkSync(target);
      copy(held, folder, name);
    }
  }

  function copyAll(held: Path, folder: Path): void {
    for (const entry of fs.readdirSync(bytesOf(held), { withFileTypes: true, encoding: 'latin1' })) {
      if (entry.isDirectory()) done.found.push(`${folder}${entry.name}/`);
      else copy(held, folder, entry.name);
    }
  }

  for (const [folder, names] of byFolder(paths))
    inRealFolder(`${from}/${folder}`, (held) => {
      fs.mkdirSync(bytesOf(`${to}/${folder}`), { recursive: true });
      // The project may have changed meanwhile, so that a link was copied to this place.
      inRealFolder(`${to}/${folder}`, () => {
        for (const name of names) name ? copy(held, folder, name) : copyAll(held, folder);
      });
    });
  return done;
}

parentPort?.on('message', (paths: Path[]) => parentPort?.postMessage(run(workerData, paths)));
