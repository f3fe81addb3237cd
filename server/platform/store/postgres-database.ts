import { EVENT_FORMAT } from '../../../shared/protocol/limits.ts';
import type { Database, Value } from './database.ts';
import { openPool } from './postgres-pool.ts';
import { likePattern } from './search-text.ts';

/**
 * A whole group commit. As one statement it takes one round trip, and holds no lock while it waits for this process.
 * Rows are locked in the order of their ids, so that groups of different servers cannot deadlock.
 */
const APPEND_ALL = `
  WITH asked AS (
    SELECT * FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::text[]) AS a (id, expected, seq, listing)
  ), locked AS (
    SELECT a.* FROM (SELECT * FROM asked WHERE expected > 0 ORDER BY id COLLATE "C") a,
    LATERAL (SELECT FROM conversations c WHERE c.id = a.id AND c.seq = a.expected FOR NO KEY UPDATE) c
  ), moved AS (
    UPDATE conversations c SET seq = l.seq, listing = l.listing FROM locked l
    WHERE c.id = l.id AND c.id = ANY ($1) RETURNING c.id
  ), created AS (
    INSERT INTO conversations SELECT id, seq, listing FROM asked WHERE expected = 0 ORDER BY id COLLATE "C"
    ON CONFLICT DO NOTHING RETURNING id
  ), accepted AS (
    SELECT id FROM moved UNION ALL SELECT id FROM created
  ), stored AS (
    INSERT INTO events (conversation, seq, at, format, json)
    SELECT id, seq, at, ${EVENT_FORMAT}, json
    FROM unnest($5::text[], $6::bigint[], $7::float8[], $8::text[]) AS e (id, seq, at, json)
    WHERE id = ANY (ARRAY (SELECT id FROM accepted))
  )
  SELECT id FROM accepted`;

/** PostgreSQL refuses NUL. JSON never holds one, but an id that someone asks for may. */
const bindable = (value: Value): Value => (typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value);

const fourColumns = (rows: Value[][]): unknown[][] => [0, 1, 2, 3].map((index) => rows.map((row) => row[index]));
const longest = (words: string[]): string => words.reduce((a, b) => (b.length > a.length ? b : a), '');

export function openPostgres(url: string): Database {
  const { run, ready, close } = openPool(url);
  return {
    rows: async <Row extends unknown[]>(sql: string, ...values: Value[]) =>
      (await run<Row>(sql, values.map(bindable))).rows,
    searchRows: async <Row extends unknown[]>(sql: string, ...values: Value[]) =>
      (await run<Row>(sql, values.map(bindable), false)).rows,

    async change(sql, values, wasApplied) {
      const { changed, inDoubt } = await run(sql, values.map(bindable));
      return changed || (inDoubt && Boolean(await wasApplied?.()));
    },

    async appendAll(appends, wasApplied) {
      const events = appends.flatMap(({ id, expectedSeq, entries }) =>
        entries.map(([at, json], index) => [id, expectedSeq + index + 1, at, json]),
      );
      const heads = appends.map(({ id, expectedSeq, entries, listing }) => [
        id,
        expectedSeq,
        expectedSeq + entries.length,
        listing,
      ]);
      const { rows, inDoubt } = await run<[string]>(APPEND_ALL, [...fourColumns(heads), ...fourColumns(events)]);
      const accepted = new Set(rows.flat());
      return Promise.all(appends.map((append) => accepted.has(append.id) || (inDoubt && wasApplied(append))));
    },

    batch: (work) => work(),
    onTextConflict: 'ON CONFLICT DO NOTHING',
    textsAmong: (ids) => `conversation IN (SELECT j.key FROM json_each(${ids}) j)`,
    indexFilter: (words) => ['text LIKE $1', likePattern(longest(words))],
    // A delete holds up no other conversation here, and only the database's own vacuum reclaims its rows.
    unindexSome: async () => false,
    async scrub() {},
    ready,
    close,
  };
}
