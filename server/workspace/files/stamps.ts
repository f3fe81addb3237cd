// Notices that a path has changed, at the cost of one system call.
import { lstatSync, type Stats, statSync } from 'node:fs';
import { codeOf } from '../../platform/system-errors.ts';

/** Equal stamps mean that a path has not changed. */
export type Stamp = string | symbol;

/** File times move in ticks, so they lag the clock by up to this much. */
export const TICK_MS = 20;
/** For a disk that counts whole seconds. */
const COARSE_TICK_MS = 2000;

/** From when a further change is sure to show. One within the same tick as `changedAt` can leave no trace. */
export const settlesAt = (changedAt: number): number => changedAt + (changedAt % 1000 ? TICK_MS : COARSE_TICK_MS);

/** Differs after any change. Undefined if the latest is too recent for that to be sure. */
export function settledStamp({ ino, size, mtimeMs, ctimeMs }: Stats): string | undefined {
  const now = Date.now();
  const isSettled = now > settlesAt(ctimeMs) || ctimeMs > now + COARSE_TICK_MS;
  return isSettled ? `${ino} ${size} ${mtimeMs} ${ctimeMs}` : undefined;
}

/** Tells a file or folder from one that takes its name. The inode alone could be reused. */
export const identityOf = (stats?: Stats): string | undefined => stats && `${stats.ino} ${stats.birthtimeMs}`;

function stampWith(stat: typeof statSync, path: string): Stamp {
  try {
    const stats = stat(path, { throwIfNoEntry: false });
    if (!stats) return 'missing';
    return settledStamp(stats) ?? Symbol('unsettled');
  } catch (error) {
    return codeOf(error) ?? 'unreadable';
  }
}

/** Of what the path leads to. */
export const stampOf = (path: string): Stamp => stampWith(statSync, path);

/** Of the path itself, even if it is a link. */
export const ownStampOf = (path: string): Stamp => stampWith(lstatSync, path);
