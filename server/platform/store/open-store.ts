import { sqliteThread } from './sqlite-thread.ts';
import { SqlStore } from './store.ts';

/** Its name in the data folder. */
export const SQLITE_FILE = 'muster.db';

interface StoreOptions {
  /** Of a PostgreSQL database. Without it, the store is the SQLite `file`. */
  url?: string;
  file: string;
  workerScript: string;
  build: string;
}

/** The database opens meanwhile, and the store's `opened` tells how that went. */
export async function openStore({ url, file, workerScript, build }: StoreOptions): Promise<SqlStore> {
  const ask = url ? (await import('./postgres-database.ts')).postgres(url) : sqliteThread(file, workerScript);
  return new SqlStore(ask, build);
}
