// Working with paths, and asking about files that may be missing, unreadable or changing.
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { codeOf } from '../../platform/system-errors.ts';
import { spelledAsOnDisk } from './lookalikes.ts';

const MAX_LINKS = 40;
const MAX_NAMED = 20;

/** A path from git or from a folder's listing. It has one Latin-1 character for each byte, since it need not be UTF-8. */
export type Path = string;

export const toPath = (name: string): Path => Buffer.from(name).toString('latin1');
export const bytesOf = (path: Path): Buffer => Buffer.from(path, 'latin1');
export const nameOf = (path: Path): string => bytesOf(path).toString();

/** A path below `root`, in the form that `node:fs` takes. */
export const locate = (root: string, path: Path): Buffer => bytesOf(join(toPath(root), path));

/** The first few paths, for a message. */
export function nameSome(paths: readonly Path[]): string {
  const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : '';
  return paths.slice(0, MAX_NAMED).map(nameOf).join(', ') + more;
}

/** A leading `~` stands for the home folder, as in a shell. */
export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, homedir);

export const isInside = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

/** The same place in the folder `to`, if `path` is in the folder `from`. */
export const movePath = (path: string, from: string, to: string): string =>
  isInside(from, path) ? join(to, relative(from, path)) : path;

/** Undefined if the path is missing or cannot be reached. */
export const tryStat = (path: string | Buffer): Stats | undefined =>
  unlessFails(() => statSync(path, { throwIfNoEntry: false }));
/** The same for the path itself, even if it is a link. */
export const tryLstat = (path: string | Buffer): Stats | undefined =>
  unlessFails(() => lstatSync(path, { throwIfNoEntry: false }));

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
export const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

export const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
export const pathsIn = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

/** Where an absolute path leads once every link is followed, even if nothing is there yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || links > MAX_LINKS) throw error;
  }
  const folder = realPath(dirname(path), links);
  const entry = join(folder, basename(path));
  const dangles = lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink();
  return dangles ? realPath(resolve(folder, readlinkSync(entry)), links + 1) : entry;
}

/** The same, or the path itself if it cannot be followed. */
export const tryRealPath = (path: string): string => unlessFails(() => realPath(path)) ?? path;

/** Refuses a workspace that is gone. Making it again would hide from the user that the project has moved. */
export function requireWorkspace(folder: string): void {
  if (isFolder(folder)) return;
  throw new Refusal(
    'conflict',
    `The workspace folder ${folder} has been moved, renamed or deleted. The user must put it back, or start a new conversation in its new place.`,
  );
}

/** A file inside a workspace. */
export interface Place {
  /** A real path. */
  file: string;
  /** The same, relative to the workspace. A temporary file or an attachment has an absolute one. */
  name: string;
}

/** Where `path` really leads. Refuses anything outside the workspace or in the real `dataFolder`. */
export function confine(
  path: string,
  { workspace, project = workspace }: { workspace: string; project?: string },
  dataFolder: string,
): Place {
  if (path.includes('\0')) throw new Error('A path cannot hold a NUL character. Send it again without one.');
  requireWorkspace(workspace);
  if (path.startsWith('~/')) throw outside(path, project);
  // As for a command, the project's path leads to the agent's checkout, and so does a link to it.
  const inCheckout = (file: string) => movePath(file, project, workspace);
  const find = (file: string) => realPath(spelledAsOnDisk(file));
  const wanted = resolve(workspace, path);
  const file = workspace === project ? find(wanted) : find(inCheckout(find(inCheckout(wanted))));
  // The first test spares system calls in the usual case, where the workspace's own path has no link in it.
  const root = isInside(workspace, file) ? workspace : realPath(resolve(workspace));
  if (!isInside(root, file)) throw outside(path, project);
  if (isInside(dataFolder, file)) {
    throw new Error(`${path} is in Muster's private data folder, which no tool may use. Work elsewhere.`);
  }
  return { file, name: file.slice(root.length).replace(/^\//, '') };
}

const outside = (path: string, workspace: string): Error =>
  new Error(`${path} leads outside the workspace. Use a path inside ${workspace}.`);
