import { join } from 'node:path';
import Database from 'libsql';
import { codeOf } from '../system-errors.ts';

export const LOCK = 'PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE';

/** False if someone's lock on the file forbids it. */
export function tryStatement(db: Database.Database, statement: string): boolean {
  try {
    db.exec(statement);
    return true;
  } catch (error) {
    if (codeOf(error) === 'SQLITE_BUSY') return false;
    throw error;
  }
}

/** By folder. A connection that was collected would give up its lock. */
const held = new Map<string, Database.Database>();

/**
 * Claims a data folder until `unlock` or this process's end, unless another has it. The system releases SQLite's file
 * lock however a process ends, so there is never a stale one to guess about.
 */
export function tryLock(folder: string): boolean {
  const db = new Database(join(folder, 'lock'));
  const isFree = tryStatement(db, LOCK);
  if (isFree) held.set(folder, db);
  else db.close();
  return isFree;
}

export function unlock(folder: string): void {
  held.get(folder)?.close();
  held.delete(folder);
}
