// A layer is the roles, skills or workflows in some folders of equal rank. It notices changes with `stat`.
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Files } from '../../workspace/approved/files.ts';
import { isInside } from '../../workspace/files/paths.ts';
import { causeOf, readText } from './files.ts';
import { type Found, type Layout, type RefusedFile, type Stamps, type Walk, walk } from './walk.ts';

/** Every call checks the folders, and up to this many files. A larger layer's files are checked once in `STALE_MS`. */
const FEW_FILES = 100;
const STALE_MS = 2000;

export interface Format<Item> extends Layout {
  /** What it throws becomes the reason of a refusal. `companion` is that file's text, for an item that is a folder. */
  read(file: string, text: string, found: { root: string; companion?: string }): Item;
}

/** Gives the same array, and the same object for a file, for as long as they read the same. */
export type Layer<Item> = (source: Files, thorough?: boolean) => readonly (Item | RefusedFile)[];

function readCompanion(path: string, source: Files): string {
  try {
    return source.stampOf(path) === 'missing' ? '' : readText(path, source);
  } catch (error) {
    throw new Error(`its ${basename(path)} cannot be read: ${causeOf(error)}`);
  }
}

export const sameItems = <T>(a: readonly T[], b: readonly T[]): boolean =>
  a.length === b.length && a.every((item, index) => item === b[index]);

function hasChanged(stamps: Stamps, { stampOf }: Files): boolean {
  for (const [path, stamp] of stamps) if (stampOf(path) !== stamp) return true;
  return false;
}

export function createLayer<Item extends { file: string }>(
  roots: readonly string[],
  format: Format<Item>,
  { dotFolders = false, within = '' } = {},
): Layer<Item> {
  let last: (Walk & { source: Files }) | undefined;
  let outcomes: readonly (Item | RefusedFile)[] = [];
  let filesSeenAt = 0;

  function load({ file, companion, root }: Found, source: Files): Item | RefusedFile {
    try {
      const leavesWorkspace = (path: string): boolean =>
        source.stampOf(path) !== 'missing' && !isInside(within, source.realPath(path));
      if (within && [file, companion ?? file].some(leavesWorkspace))
        throw new Error('it is a link that leads outside the workspace');
      return format.read(file, readText(file, source), {
        root,
        companion: companion && readCompanion(companion, source),
      });
    } catch (error) {
      return { file, reason: causeOf(error) };
    }
  }

  function reload(source: Files): void {
    const now = walk(roots, format, dotFolders, source);
    const before = new Map(outcomes.map((outcome) => [outcome.file, outcome]));
    const unchanged = (path?: string) => !path || last?.files.get(path) === now.files.get(path);
    const next = now.found.map((found) => {
      const old = before.get(found.file);
      if (old && !('reason' in found) && unchanged(found.file) && unchanged(found.companion)) return old;
      const outcome = 'reason' in found ? found : load(found, source);
      return old && isDeepStrictEqual(old, outcome) ? old : outcome;
    });
    last = { ...now, source };
    if (!sameItems(next, outcomes)) outcomes = next;
  }

  return (source, thorough = false) => {
    const filesAreDue = thorough || !last || last.files.size <= FEW_FILES || performance.now() - filesSeenAt > STALE_MS;
    if (last?.source !== source || hasChanged(last.folders, source) || (filesAreDue && hasChanged(last.files, source)))
      reload(source);
    if (filesAreDue) filesSeenAt = performance.now();
    return outcomes;
  };
}
