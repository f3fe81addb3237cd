import { join } from 'node:path';
import Database from 'libsql';

/** Locks are held until the process ends, so their connections must never be collected. */
const held: Database.Database[] = [];

/**
 * Claims a data folder for the life of this process, unless another has it. The system releases SQLite's file lock
 * however a process ends, so there is never a stale one to guess about.
 */
export function tryLock(folder: string): boolean {
  const db = new Database(join(folder, 'lock'));
  try {
    db.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    held.push(db);
    return true;
  } catch (error) {
    db.close();
    if ((error as { code?: string }).code === 'SQLITE_BUSY') return false;
    throw error;
  }
}
