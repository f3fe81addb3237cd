import type { Listing } from '../../../shared/api/conversations.ts';
import type { Records, Store } from '../../team/ports.ts';
import { groupCommit } from './group-commit.ts';
import { queriesOn } from './queries.ts';
import { foldCase } from './search-text.ts';
import { sqliteThread } from './sqlite-thread.ts';
import { unsharedIfOutdated, upgradeListings } from './upgrade-listings.ts';

/** The name of the SQLite database in the data folder. */
export const SQLITE_FILE = 'muster.db';

/** The kind and id of the record by which a backup says that it is one, until a server starts on it. */
export const BACKUP_MARK = ['backup', 'mark'] as const;

interface StoreOptions {
  /** The URL of a PostgreSQL database. Without it, the store is the SQLite `file`. */
  url?: string;
  file: string;
  workerScript: string;
  /** A snapshot is of use only to the build of Muster that took it. */
  build: string;
}

export interface SqlStore extends Store, Records {
  /** Rejects, with the cause, if the database cannot be used now. The first call also upgrades old listings. */
  opened(): Promise<void>;
  recordKinds(): Promise<string[]>;
  close(): Promise<void>;
}

/** Returns before the database is open. Await the store's `opened` before you use it. */
export async function openStore({ url, file, workerScript, build }: StoreOptions): Promise<SqlStore> {
  const queries = url
    ? queriesOn((await import('./postgres-database.ts')).openPostgres(url))
    : sqliteThread(file, workerScript);
  const { read, recordKinds, records, record, putRecord, removeRecord } = queries;
  let upgraded: Promise<void> | undefined;

  /** The index catches up in steps, so that commits go on between them. */
  async function updateIndex(): Promise<void> {
    let from: string | undefined = '';
    while (from !== undefined) from = await queries.indexSome(from);
  }

  return {
    read,
    recordKinds,
    records,
    record,
    putRecord,
    removeRecord,
    append: groupCommit(queries),
    saveSnapshot: async (id, snapshot) => void (await queries.saveSnapshot(id, build, snapshot)),
    loadSnapshot: (id) => queries.loadSnapshot(id, build),
    async opened() {
      await queries.ready();
      upgraded ??= upgradeListings(queries);
      await upgraded;
    },
    async list() {
      const listings: Listing[] = JSON.parse(await queries.listings());
      return listings.map(unsharedIfOutdated).sort((a, b) => b.updatedAt - a.updatedAt);
    },
    async find(id) {
      const listing = await queries.listing(id);
      return listing ? unsharedIfOutdated(JSON.parse(listing)) : undefined;
    },
    async relist(from, to) {
      const stored = await queries.listing(from.id);
      // `from` may not serialise to the stored text, so the time of the last event tells whether it has changed.
      if (stored && JSON.parse(stored).updatedAt === from.updatedAt)
        await queries.relist(from.id, stored, JSON.stringify(to));
    },
    async search(text, among, except) {
      const words = foldCase(text).match(/[^\s\0]+/g);
      if (!words) return [];
      await updateIndex();
      return queries.search(words, among, except);
    },
    async passages(words, circle) {
      await updateIndex();
      const all = words.map(foldCase);
      return queries.passages(all.length > 1 ? [all, ...all.map((word) => [word])] : [all], circle);
    },
    async delete(id) {
      while (await queries.unindexSome(id));
      return queries.delete(id);
    },
    // All that was acknowledged is durable already.
    close: () => queries.close().catch(() => {}),
  };
}
