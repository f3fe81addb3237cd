import { closeSync, openSync } from 'node:fs';
import Database from 'libsql';
import type { Listing, SearchHit } from '../../shared/api.ts';
import { EVENT_FORMAT } from '../../shared/limits.ts';
import type { StoredEntry, StoredRecord } from '../team/ports.ts';
import { migrate } from './migrations.ts';
import { excerpt, globInAnyCase, searchableText } from './search-text.ts';

export interface Append {
  id: string;
  /** As JSON. */
  listing: string;
  expectedSeq: number;
  entries: [at: number, json: string][];
}

/** A read returns early past this many characters, so that a page of large events costs bounded memory. */
const PAGE_LENGTH = 1_000_000;
const INDEX_STEP = 500;
const MAX_HITS = 50;

/** The store's queries. They block, so they run on a thread of their own. Bind no boolean: that aborts the process. */
export function openDatabase(file: string) {
  // SQLite gives its log the mode of this file.
  closeSync(openSync(file, 'a', 0o600));
  const db = new Database(file);
  db.exec(
    'PRAGMA busy_timeout = 2000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON',
  );
  migrate(db);

  const statements = new Map<string, Database.Statement>();
  function sql(text: string): Database.Statement {
    const statement = statements.get(text) ?? db.prepare(text);
    statements.set(text, statement);
    return statement;
  }
  const rows = <Row extends unknown[]>(text: string, ...values: (string | number)[]): Row[] =>
    sql(text).raw().all(values) as Row[];

  function transaction<Result>(work: () => Result): Result {
    db.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      db.exec('COMMIT');
      return result;
    } catch (error) {
      // A statement that failed cannot be run again.
      statements.clear();
      if (db.inTransaction) db.exec('ROLLBACK');
      throw error;
    }
  }

  function append({ id, listing, expectedSeq, entries }: Append): boolean {
    const seq = expectedSeq + entries.length;
    const { changes } = expectedSeq
      ? sql('UPDATE conversations SET seq = ?, listing = ? WHERE id = ? AND seq = ?').run([
          seq,
          listing,
          id,
          expectedSeq,
        ])
      : sql('INSERT OR IGNORE INTO conversations (seq, listing, id) VALUES (?, ?, ?)').run([seq, listing, id]);
    if (changes === 0) return false;
    const insert = sql(`INSERT INTO events (conversation, seq, at, format, json) VALUES (?, ?, ?, ${EVENT_FORMAT}, ?)`);
    for (const [index, [at, json]] of entries.entries()) insert.run([id, expectedSeq + index + 1, at, json]);
    return true;
  }

  return {
    ready(): void {},

    /** One commit for all. Each is false if its `expectedSeq` was stale. */
    appendAll: (appends: Append[]): boolean[] => transaction(() => appends.map(append)),

    read(id: string, after: number, limit: number): StoredEntry[] {
      const range = 'FROM events WHERE conversation = ? AND seq > ? ORDER BY seq LIMIT ?';
      let length = 0;
      const sizes = rows<[number]>(`SELECT octet_length(json) ${range}`, id, after, limit);
      const count = sizes.findIndex(([size]) => {
        length += size;
        return length > PAGE_LENGTH;
      });
      const page = rows<[number, number, number, string]>(
        `SELECT seq, at, format, json ${range}`,
        id,
        after,
        count < 0 ? limit : count + 1,
      );
      return page.map(([seq, at, format, json]) => {
        if (format > EVENT_FORMAT) throw new Error(`event ${seq} has format ${format}, from a newer Muster`);
        return { seq, at, json };
      });
    },

    saveSnapshot(id: string, build: string, snapshot: Uint8Array): void {
      transaction(() =>
        sql('INSERT OR REPLACE INTO snapshots SELECT id, ?, ? FROM conversations WHERE id = ?').run([
          build,
          Buffer.from(snapshot),
          id,
        ]),
      );
    },

    loadSnapshot(id: string, build: string): Uint8Array | undefined {
      const [row] = rows<[ArrayBuffer]>(
        'SELECT snapshot FROM snapshots WHERE conversation = ? AND build = ?',
        id,
        build,
      );
      return row && new Uint8Array(row[0]);
    },

    list: (): Listing[] =>
      rows<[string]>('SELECT listing FROM conversations')
        .map(([listing]): Listing => JSON.parse(listing))
        .sort((a, b) => b.updatedAt - a.updatedAt),

    find: (id: string): Listing | undefined =>
      rows<[string]>('SELECT listing FROM conversations WHERE id = ?', id).map(([listing]) => JSON.parse(listing))[0],

    records: (kind: string): StoredRecord[] =>
      rows<[string, number, string]>('SELECT id, version, json FROM records WHERE kind = ? ORDER BY id', kind).map(
        ([id, version, json]) => ({ id, version, json }),
      ),

    putRecord: (kind: string, id: string, json: string, expected: number): boolean =>
      transaction(
        () =>
          (expected
            ? sql('UPDATE records SET version = version + 1, json = ? WHERE kind = ? AND id = ? AND version = ?').run([
                json,
                kind,
                id,
                expected,
              ])
            : sql('INSERT OR IGNORE INTO records VALUES (?, ?, 1, ?)').run([kind, id, json])
          ).changes > 0,
      ),

    removeRecord: (kind: string, id: string): boolean =>
      transaction(() => sql('DELETE FROM records WHERE kind = ? AND id = ?').run([kind, id]).changes > 0),

    /** Indexes some events that no search has seen yet, so that running teams never pay for it. False when none is left. */
    indexSome: (): boolean =>
      transaction(() => {
        const pending = rows<[number, string, number, string]>(
          `SELECT e.id, c.id, e.seq, e.json FROM conversations c CROSS JOIN events e ON e.conversation = c.id AND e.seq > c.indexed_seq
           WHERE c.indexed_seq < c.seq ORDER BY c.id, e.seq LIMIT ${INDEX_STEP}`,
        );
        const indexed = new Map<string, number>();
        for (const [rowid, id, seq, json] of pending) {
          const text = searchableText(json);
          if (text) sql('INSERT INTO texts (rowid, text) VALUES (?, ?)').run([rowid, text]);
          indexed.set(id, seq);
        }
        for (const [id, seq] of indexed) sql('UPDATE conversations SET indexed_seq = ? WHERE id = ?').run([seq, id]);
        return pending.length === INDEX_STEP;
      }),

    /** Texts that hold every one of `words`, in any letter case. */
    search(words: string[]): SearchHit[] {
      // The index holds runs of three characters, so a shorter word is looked for in the text itself.
      const isLong = (word: string): boolean => [...word].length >= 3;
      const phrases = words.filter(isLong).map((word) => `"${word.replaceAll('"', '""')}"`);
      const hits = rows<[string, number, string]>(
        `SELECT c.listing, e.seq, texts.text FROM texts CROSS JOIN events e ON e.id = texts.rowid
         JOIN conversations c ON c.id = e.conversation
         WHERE ${phrases.length > 0 ? 'texts MATCH ?' : "? = ''"}
         AND NOT EXISTS (SELECT 1 FROM json_each(?) WHERE texts.text NOT GLOB value)
         ORDER BY texts.rowid DESC LIMIT ${MAX_HITS}`,
        phrases.join(' '),
        JSON.stringify(words.filter((word) => !isLong(word)).map(globInAnyCase)),
      );
      return hits.map(([listing, seq, text]) => {
        const { id, title }: Listing = JSON.parse(listing);
        return { conversation: id, title, seq, excerpt: excerpt(text, words) };
      });
    },

    /** Takes a conversation's newest events out of the index, which is the slow part of deleting it. False when none is left. */
    unindexSome: (id: string): boolean =>
      transaction(() => {
        const [[last] = [0]] = rows<[number]>('SELECT indexed_seq FROM conversations WHERE id = ?', id);
        const kept = Math.max(last - INDEX_STEP, 0);
        sql(
          'DELETE FROM texts WHERE rowid IN (SELECT id FROM events WHERE conversation = ? AND seq > ? AND seq <= ?)',
        ).run([id, kept, last]);
        sql('UPDATE conversations SET indexed_seq = ? WHERE id = ?').run([kept, id]);
        return kept > 0;
      }),

    /** False if there was no such conversation. */
    delete(id: string): boolean {
      const existed = transaction(() => {
        // A search may have indexed some again since they were taken out.
        sql(`DELETE FROM texts WHERE rowid IN (SELECT e.id FROM conversations c
             JOIN events e ON e.conversation = c.id AND e.seq <= c.indexed_seq WHERE c.id = ?)`).run([id]);
        sql('DELETE FROM snapshots WHERE conversation = ?').run([id]);
        sql('DELETE FROM events WHERE conversation = ?').run([id]);
        return sql('DELETE FROM conversations WHERE id = ?').run([id]).changes > 0;
      });
      // The write-ahead log still holds the old pages.
      db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
      return existed;
    },

    close(): void {
      db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
      db.close();
    },
  };
}

export type Queries = ReturnType<typeof openDatabase>;
