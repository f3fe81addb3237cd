import { lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';

const MAX_LINKS = 40;

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

export const isInside = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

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

/** Call it just before work in a workspace. Muster never makes a missing one again, since the project is elsewhere. */
export function requireWorkspace(folder: string): void {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  throw new Refusal(
    'conflict',
    `The workspace folder ${folder} has been moved, renamed or deleted. The user must put it back, or start a new conversation in its new place.`,
  );
}

export interface Place {
  /** A real path. */
  file: string;
  /** The same, relative to the workspace. */
  name: string;
}

/** Where `path` really leads. Refuses anything outside the workspace or in the real `dataFolder`. */
export function confine(
  path: string,
  { workspace, checkout }: { workspace: string; checkout?: string },
  dataFolder: string,
): Place {
  if (path.includes('\0')) throw new Error('A path cannot hold a NUL character. Send it again without one.');
  requireWorkspace(workspace);
  if (path.startsWith('~/')) throw outside(path, workspace);
  const file = realPath(resolve(workspace, path));
  // The first test spares system calls in the usual case, where the workspace's own path has no link in it.
  const root = isInside(workspace, file) ? workspace : realPath(resolve(workspace));
  if (!isInside(root, file)) throw outside(path, workspace);
  // A member's checkout is the one part of the data folder that is open, and only to those who work in it.
  if (isInside(dataFolder, file) && !(checkout && isInside(dataFolder, root))) {
    throw new Error(`${path} is in Muster's private data folder, which no tool may use. Work elsewhere.`);
  }
  return { file, name: file.slice(root.length).replace(/^\//, '') };
}

const outside = (path: string, workspace: string): Error =>
  new Error(`${path} leads outside the workspace. Use a path inside ${workspace}.`);

const ADVICE: Record<string, string> = {
  EACCES: 'Permission is denied. Use another file, or tell the user.',
  ELOOP: 'Its symbolic links form a loop. Use another path.',
  ENAMETOOLONG: 'The name is too long. Use a shorter one.',
  ENOSPC: 'The disk is full. Tell the user.',
  ENOTDIR: 'A part of the path is a file, not a folder. Check it with list_files.',
};

/** The system's error in words that a model can act on. */
export function explain(error: Error): string {
  const advice = ADVICE[codeOf(error) ?? ''];
  return advice ? `${error.message}. ${advice}` : error.message;
}
