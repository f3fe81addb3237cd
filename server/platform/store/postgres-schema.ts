import type { ClientBase } from 'pg';
import { refuseNewer } from './database.ts';

/** Entry N takes a database from format N to format N + 1. A released entry never changes. */
const MIGRATIONS = [
  // JSON is kept as text, because jsonb reorders keys and refuses NUL.
  `CREATE TABLE conversations (id text COLLATE "C" PRIMARY KEY, seq bigint NOT NULL, listing text NOT NULL)
     WITH (fillfactor = 50);
   CREATE TABLE events (
     id bigint GENERATED ALWAYS AS IDENTITY,
     conversation text COLLATE "C" REFERENCES conversations ON DELETE CASCADE,
     seq bigint,
     at double precision NOT NULL,
     format integer NOT NULL,
     json text NOT NULL,
     PRIMARY KEY (conversation, seq)
   );
   CREATE TABLE snapshots (
     conversation text COLLATE "C" PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
     build text NOT NULL,
     snapshot bytea NOT NULL
   );
   CREATE TABLE records (
     kind text COLLATE "C",
     id text COLLATE "C",
     version bigint NOT NULL,
     json text NOT NULL,
     PRIMARY KEY (kind, id)
   );
   CREATE TABLE indexed (
     conversation text COLLATE "C" PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
     seq bigint NOT NULL
   );
   CREATE TABLE texts (
     rowid bigint PRIMARY KEY,
     conversation text COLLATE "C" NOT NULL REFERENCES conversations ON DELETE CASCADE,
     seq bigint NOT NULL,
     text text NOT NULL
   );
   CREATE INDEX ON texts (conversation);
   BEGIN
     CREATE EXTENSION IF NOT EXISTS pg_trgm;
     CREATE INDEX texts_trigrams ON texts USING gin (text gin_trgm_ops);
   EXCEPTION WHEN OTHERS THEN
     RAISE WARNING 'Muster will search without an index: %', SQLERRM;
   END`,
];

/** The letters of "muster", as the key of an advisory lock. */
const LOCK = 0x6d7573746572;

/** One statement does it all, so a server that freezes meanwhile leaves no lock behind. */
export async function migrate(client: ClientBase): Promise<void> {
  const steps = MIGRATIONS.map(
    (migration, index) =>
      `IF (SELECT version FROM muster.format) = ${index} THEN ${migration}; UPDATE muster.format SET version = ${index + 1}; END IF;`,
  );
  await client.query(`DO $$ BEGIN
    IF getdatabaseencoding() <> 'UTF8' THEN
      RAISE 'its encoding is %. Create it with the encoding UTF8.', getdatabaseencoding();
    END IF;
    PERFORM pg_advisory_xact_lock(${LOCK});
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'muster') THEN CREATE SCHEMA muster; END IF;
    IF NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'muster' AND tablename = 'format') THEN
      CREATE TABLE muster.format AS SELECT 0 AS version;
    END IF;
    ${steps.join('\n')}
  END $$`);
  const { rows } = await client.query('SELECT version FROM muster.format');
  refuseNewer(rows[0].version, MIGRATIONS.length);
}
