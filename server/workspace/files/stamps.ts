// Notices that a path has changed, at the cost of one system call.
import { lstatSync, type Stats, statSync } from 'node:fs';
import { codeOf } from '../../platform/system-errors.ts';

/** Equal stamps mean that a path has not changed. */
export type Stamp = string | symbol;

/** File times move in ticks, of up to two seconds on some disks, so a second change within one can leave no trace. */
const isSettled = ({ ctimeMs }: Stats): boolean => Math.abs(Date.now() - ctimeMs) > (ctimeMs % 1000 ? 50 : 2000);

function stampWith(stat: typeof statSync, path: string): Stamp {
  try {
    const stats = stat(path, { throwIfNoEntry: false });
    if (!stats) return 'missing';
    return isSettled(stats) ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : Symbol('unsettled');
  } catch (error) {
    return codeOf(error) ?? 'unreadable';
  }
}

/** Of what the path leads to. */
export const stampOf = (path: string): Stamp => stampWith(statSync, path);

/** Of the path itself, even if it is a link. */
export const ownStampOf = (path: string): Stamp => stampWith(lstatSync, path);
