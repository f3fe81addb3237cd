import { closeSync, openSync, statSync } from 'node:fs';
import Sqlite from 'libsql';
import { EVENT_FORMAT } from '../../../shared/protocol/limits.ts';
import type { Append, Database, Value } from './database.ts';
import { prepareSchema } from './sqlite-schema.ts';

const UNINDEX_STEP = 500;
/** When a conversation is more than this share of the index, rebuilding is quicker than erasing each text in place. */
const REWRITE_SHARE = 1 / 50;
const INSERT_EVENT = `INSERT INTO events (conversation, seq, at, format, json) VALUES ($1, $2, $3, ${EVENT_FORMAT}, $4)`;

/** Its calls block, so it belongs on a thread of its own. Bind no boolean: that aborts the process. */
export function openSqlite(file: string): Database {
  // SQLite gives its log the mode of this file.
  closeSync(openSync(file, 'a', 0o600));
  const db = new Sqlite(file);
  db.exec(
    'PRAGMA busy_timeout = 2000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON',
  );
  prepareSchema(db);
  const { ino } = statSync(file);

  /** SQLite would go on writing to a file that has lost its name, and all of that would be lost with this process. */
  function requireFile(): void {
    if (statSync(file, { throwIfNoEntry: false })?.ino !== ino)
      throw new Error(`${file} was deleted, moved or replaced while Muster ran. Put it back, or restart Muster.`);
  }

  const statements = new Map<string, Sqlite.Statement>();
  /** A statement that failed cannot be run again, so only one that worked is kept. */
  function withStatement<Result>(sql: string, work: (statement: Sqlite.Statement) => Result): Result {
    const statement = statements.get(sql) ?? db.prepare(sql.replaceAll('$', '?'));
    try {
      statements.set(sql, statement);
      return work(statement);
    } catch (error) {
      statements.delete(sql);
      throw error;
    }
  }
  const rows = <Row>(sql: string, ...values: Value[]) =>
    withStatement(sql, (statement) => statement.raw().all(values) as Row[]);
  const change = (sql: string, values: Value[]): boolean =>
    withStatement(sql, (statement) => statement.run(values).changes > 0);
  const checkpoint = async (): Promise<void> => void db.exec('PRAGMA wal_checkpoint(TRUNCATE)');

  async function batch<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    db.exec('BEGIN IMMEDIATE');
    try {
      const result = await work();
      db.exec('COMMIT');
      return result;
    } catch (error) {
      if (db.inTransaction) db.exec('ROLLBACK');
      throw error;
    }
  }

  function append({ id, listing, expectedSeq, entries }: Append): boolean {
    const values = [id, expectedSeq + entries.length, listing];
    const accepted = expectedSeq
      ? change('UPDATE conversations SET seq = $2, listing = $3 WHERE id = $1 AND seq = $4', [...values, expectedSeq])
      : change('INSERT OR IGNORE INTO conversations VALUES ($1, $2, $3)', values);
    if (accepted)
      for (const [index, [at, json]] of entries.entries())
        change(INSERT_EVENT, [id, expectedSeq + index + 1, at, json]);
    return accepted;
  }

  return {
    rows: async (sql, ...values) => rows(sql, ...values),
    searchRows: async (sql, ...values) => rows(sql, ...values),
    async change(sql, values) {
      requireFile();
      return change(
        sql,
        values.map((value) => (value instanceof Uint8Array ? Buffer.from(value) : value)),
      );
    },
    async appendAll(appends) {
      requireFile();
      return batch(() => appends.map(append));
    },
    batch,
    onTextConflict: '',
    // By rowid, so that no other text is read. The plus keeps the index of words in charge of the search.
    textsAmong: (ids) =>
      `+rowid IN (SELECT e.id FROM json_each(${ids}) j CROSS JOIN events e WHERE e.conversation = j.key)`,

    indexFilter(words) {
      // The index holds runs of three characters, so it knows nothing of a shorter word.
      const trigrams = words.flatMap((word) => [...word.matchAll(/(?=(.{3}))/gu)].map(([, trigram = '']) => trigram));
      const query = [...new Set(trigrams)].map((trigram) => `"${trigram.replaceAll('"', '""')}"`).join(' ');
      return [query ? 'texts MATCH $1' : "$1 = ''", query];
    },

    unindexSome: (id) =>
      batch(() => {
        const [[last] = [0]] = rows<[number]>('SELECT seq FROM indexed WHERE conversation = $1', id);
        const [[all] = [0]] = rows<[number]>('SELECT total(seq) FROM indexed');
        const rewrites = last > UNINDEX_STEP && last > all * REWRITE_SHARE;
        const kept = rewrites ? 0 : Math.max(last - UNINDEX_STEP, 0);
        if (rewrites) db.exec(`INSERT INTO texts (texts, rank) VALUES ('secure-delete', 0)`);
        change(
          'DELETE FROM texts WHERE rowid IN (SELECT id FROM events WHERE conversation = $1 AND seq > $2 AND seq <= $3)',
          [id, kept, last],
        );
        if (rewrites)
          db.exec(
            `INSERT INTO texts (texts) VALUES ('optimize'); INSERT INTO texts (texts, rank) VALUES ('secure-delete', 1)`,
          );
        change('UPDATE indexed SET seq = $2 WHERE conversation = $1', [id, kept]);
        return kept > 0;
      }),

    // The write-ahead log still holds the old pages.
    scrub: checkpoint,
    ready: async () => requireFile(),
    async close() {
      await checkpoint();
      db.close();
    },
  };
}
