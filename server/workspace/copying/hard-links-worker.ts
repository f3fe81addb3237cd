// Finds hard-linked files and replaces them with copies, on a thread of its own. Import it dynamically, to keep it a
// file of its own.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { codeOf } from '../../platform/system-errors.ts';
import { heldPath, tempNameOf } from '../files/disk.ts';
import { bytesOf, type Path } from '../files/paths.ts';
import { byFolder, type Done, inRealFolder } from './in-threads.ts';

export const file = new URL(import.meta.url);

export interface Settings {
  root: Path;
  /** `find` takes folders, and `separate` the files that it found. Both give the files that are hard links afterwards. */
  task: 'find' | 'separate';
}

export interface Linked {
  path: Path;
  size: number;
}

/** pnpm links a package in one of the project's folders to its source, so that edits to the source reach it. */
const LOCAL_PACKAGE = /\/\.pnpm\/[^/]+@file\+(?![^/]*\.(\.|tgz|tar))[^/]*\/$/;
const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK, COPYFILE_EXCL, COPYFILE_FICLONE } = fs.constants;

function find(held: Path, folder: Path, { results, found }: Done<Linked>): void {
  for (const entry of fs.readdirSync(bytesOf(held), { withFileTypes: true, encoding: 'latin1' })) {
    const path = folder + entry.name;
    if (entry.isDirectory() && !LOCAL_PACKAGE.test(`${path}/`)) found.push(`${path}/`);
    const stats = entry.isFile() && unlessFails(() => fs.lstatSync(bytesOf(`${held}/${entry.name}`)));
    if (stats && stats.nlink > 1) results.push({ path, size: stats.size });
  }
}

/** The copy has the same content, permissions, owner and times, and takes the name in one step. */
function separate(held: Path, name: Path): void {
  const path = `${held}/${name}`;
  const source = fs.openSync(bytesOf(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  const stats = fs.fstatSync(source);
  // A crash leaves the file linked, so the next try comes to the same name and clears it.
  const temp = bytesOf(`${held}/${tempNameOf(createHash('sha1').update(name).digest('hex'))}`);
  try {
    if (!stats.isFile()) return;
    if (fs.existsSync(temp)) fs.unlinkSync(temp);
    fs.copyFileSync(bytesOf(heldPath(source, path)), temp, COPYFILE_EXCL | COPYFILE_FICLONE);
    if (stats.uid !== process.getuid?.()) fs.lchownSync(temp, stats.uid, stats.gid);
    fs.lutimesSync(temp, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    const now = fs.lstatSync(bytesOf(path));
    if (now.ino !== stats.ino || now.mtimeMs !== stats.mtimeMs) throw new Error('An installer is at work.');
    fs.renameSync(temp, bytesOf(path));
  } catch (error) {
    unlessFails(() => fs.unlinkSync(temp));
    throw error;
  } finally {
    fs.closeSync(source);
  }
}

function run({ root, task }: Settings, paths: Path[]): Done<Linked> {
  const done: Done<Linked> = { results: [], found: [] };
  function tryToSeparate(held: Path, folder: Path, name: Path): void {
    try {
      separate(held, name);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') done.results.push({ path: folder + name, size: 0 });
    }
  }
  for (const [folder, names] of byFolder(paths))
    inRealFolder(`${root}/${folder}`, (held) => {
      if (task === 'find') find(held, folder, done);
      else for (const name of names) tryToSeparate(held, folder, name);
    });
  return done;
}

parentPort?.on('message', (paths: Path[]) => parentPort?.postMessage(run(workerData, paths)));
