import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';
import type { Options } from '../app/options.ts';
import { DataFolder } from '../platform/data/data-folder.ts';
import { databaseUrlIn } from '../platform/store/postgres-url.ts';
import { BACKUP_MARK, SQLITE_FILE } from '../platform/store/store.ts';
import { WrongUsage } from './usage.ts';

/** Reads one moment of the database, so a server may go on writing meanwhile. */
export function backup(file: string, options: Options): void {
  if (databaseUrlIn(process.env))
    throw new WrongUsage('MUSTER_DATABASE_URL is set, so the store is PostgreSQL. Back it up with pg_dump.');
  const database = new DataFolder(options.data).file(SQLITE_FILE);
  if (!existsSync(database)) throw new Error(`There is no ${database}. Name its folder with --data.`);
  if (existsSync(file)) throw new Error(`${file} exists already. Choose another name, or remove it first.`);
  if (!existsSync(dirname(file))) throw new Error(`There is no folder ${dirname(file)}. Make it first.`);

  // An interrupted backup must not look like a whole one.
  const partial = `${file}.partial`;
  writeFileSync(partial, '', { mode: 0o600 });
  const db = new Database(database);
  try {
    db.exec('PRAGMA busy_timeout = 10000; PRAGMA synchronous = FULL');
    db.prepare('VACUUM INTO ?').run([partial]);
    db.prepare('ATTACH ? AS copy').run([partial]);
    db.prepare(`INSERT OR IGNORE INTO copy.records VALUES (?, ?, 1, '{}')`).run([...BACKUP_MARK]);
    renameSync(partial, file);
  } finally {
    db.close();
    rmSync(partial, { force: true });
  }
  console.error(`The store is backed up in ${file}.`);
}
