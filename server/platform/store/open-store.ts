import { sqliteThread } from './sqlite-thread.ts';
import { SqlStore } from './store.ts';

/** The name of the SQLite database in the data folder. */
export const SQLITE_FILE = 'muster.db';

interface StoreOptions {
  /** The URL of a PostgreSQL database. Without it, the store is the SQLite `file`. */
  url?: string;
  file: string;
  workerScript: string;
  build: string;
}

/** Returns before the database is open. Await the store's `opened` before you use it. */
export async function openStore({ url, file, workerScript, build }: StoreOptions): Promise<SqlStore> {
  const query = url ? (await import('./postgres-database.ts')).postgres(url) : sqliteThread(file, workerScript);
  return new SqlStore(query, build);
}
