import { EVENT_FORMAT } from '../../../shared/protocol/limits.ts';
import type { StoredEntry, StoredRecord } from '../../team/ports.ts';
import type { Append, Database } from './database.ts';
import { searchQueries } from './search-queries.ts';

/** A read returns early past this many bytes, so that a page of large events costs bounded memory. */
const PAGE_BYTES = 1_000_000;

/** The store's queries, for either database. Arguments and results are plain data, since they may cross threads. */
export function queriesOn(db: Database) {
  const first = async <Cell>(sql: string, ...values: string[]): Promise<Cell | undefined> =>
    (await db.rows<[Cell]>(sql, ...values))[0]?.[0];

  async function read(id: string, after: number, limit: number): Promise<StoredEntry[]> {
    const page = await db.rows<[number, number, number, string]>(
      `SELECT seq, at, format, json FROM events WHERE conversation = $1 AND seq > $2 AND seq <= (
         SELECT max(seq) FROM (
           SELECT seq, sum(size) OVER (ORDER BY seq) - size AS start FROM (
             SELECT seq, octet_length(json) AS size FROM events WHERE conversation = $1 AND seq > $2 ORDER BY seq LIMIT $3
           ) sizes
         ) starts WHERE start <= ${PAGE_BYTES}
       ) ORDER BY seq`,
      id,
      after,
      limit,
    );
    return page.map(([seq, at, format, json]) => {
      if (format > EVENT_FORMAT) throw new Error(`event ${seq} has format ${format}, from a newer Muster`);
      return { seq, at, json };
    });
  }

  async function isStored({ id, expectedSeq, entries }: Append): Promise<boolean> {
    for (let done = 0; done < entries.length; ) {
      const page = await read(id, expectedSeq + done, Math.min(entries.length - done, 1000));
      const isSame = ({ at, json }: StoredEntry, index: number): boolean =>
        entries[done + index]?.[0] === at && entries[done + index]?.[1] === json;
      if (page.length === 0 || !page.every(isSame)) return false;
      done += page.length;
    }
    return true;
  }

  /** If a repeated delete finds no row, the first attempt deleted it. */
  const remove = (sql: string, ...values: string[]): Promise<boolean> => db.change(sql, values, async () => true);

  return {
    ...searchQueries(db),
    ready: db.ready,
    close: db.close,
    unindexSome: db.unindexSome,
    read,

    appendAll: (appends: Append[]): Promise<boolean[]> => db.appendAll(appends, isStored),

    saveSnapshot: (id: string, build: string, snapshot: Uint8Array): Promise<boolean> =>
      db.change(
        `INSERT INTO snapshots SELECT id, $2, $3 FROM conversations WHERE id = $1
         ON CONFLICT (conversation) DO UPDATE SET build = excluded.build, snapshot = excluded.snapshot`,
        [id, build, snapshot],
      ),

    async loadSnapshot(id: string, build: string): Promise<Uint8Array | undefined> {
      const bytes = await first<ArrayBuffer>(
        'SELECT snapshot FROM snapshots WHERE conversation = $1 AND build = $2',
        id,
        build,
      );
      return bytes && new Uint8Array(bytes);
    },

    /** One JSON array, which is far cheaper to send between threads than separate rows. */
    listings: async (): Promise<string> =>
      `[${await first<string>(`SELECT coalesce(string_agg(listing, ','), '') FROM conversations`)}]`,

    listing: (id: string): Promise<string | undefined> => first('SELECT listing FROM conversations WHERE id = $1', id),

    outdatedListings: async (): Promise<string[]> =>
      (await db.rows<[string]>(`SELECT listing FROM conversations WHERE listing NOT LIKE '%"rewinds":%'`)).flat(),

    relist: (id: string, from: string, to: string): Promise<boolean> =>
      db.change('UPDATE conversations SET listing = $3 WHERE id = $1 AND listing = $2', [id, from, to]),

    /** False if there was no such conversation. */
    async delete(id: string): Promise<boolean> {
      // On a full disk this makes room, or else fails while nothing is deleted yet.
      await db.scrub();
      const existed = await remove('DELETE FROM conversations WHERE id = $1', id);
      await db.scrub();
      return existed;
    },

    recordKinds: async (): Promise<string[]> => (await db.rows<[string]>('SELECT DISTINCT kind FROM records')).flat(),

    records: async (kind: string): Promise<StoredRecord[]> =>
      (
        await db.rows<[string, number, string]>(
          'SELECT id, version, json FROM records WHERE kind = $1 ORDER BY id',
          kind,
        )
      ).map(([id, version, json]) => ({ id, version, json })),

    async record(kind: string, id: string): Promise<StoredRecord | undefined> {
      const sql = 'SELECT version, json FROM records WHERE kind = $1 AND id = $2';
      const [row] = await db.rows<[number, string]>(sql, kind, id);
      return row && { id, version: row[0], json: row[1] };
    },

    putRecord(kind: string, id: string, json: string, expected: number): Promise<boolean> {
      const values = [kind, id, expected + 1, json];
      const stored = 'SELECT 1 FROM records WHERE kind = $1 AND id = $2 AND version = $3 AND json = $4';
      return db.change(
        expected
          ? 'UPDATE records SET version = $3, json = $4 WHERE kind = $1 AND id = $2 AND version + 1 = $3'
          : 'INSERT INTO records VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING',
        values,
        async () => (await db.rows(stored, ...values)).length > 0,
      );
    },

    removeRecord: (kind: string, id: string): Promise<boolean> =>
      remove('DELETE FROM records WHERE kind = $1 AND id = $2', kind, id),
  };
}

export type Queries = ReturnType<typeof queriesOn>;
