import { join } from 'node:path';
import Database from 'libsql';
import { codeOf } from '../system-errors.ts';
import { explainFullDisk } from './full-disk.ts';

/** By folder. A connection that was collected would give up its lock. */
const held = new Map<string, Database.Database>();

/**
 * Claims a data folder until `unlock` or this process's end, unless another has it. The system releases SQLite's file
 * lock however a process ends, so there is never a stale one to guess about.
 */
export function tryLock(folder: string): boolean {
  let db: Database.Database | undefined;
  try {
    db = new Database(join(folder, 'lock'));
    db.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    held.set(folder, db);
    return true;
  } catch (error) {
    db?.close();
    if (codeOf(error) === 'SQLITE_BUSY') return false;
    throw explainFullDisk(error, folder);
  }
}

export function unlock(folder: string): void {
  held.get(folder)?.close();
  held.delete(folder);
}
