import type Database from 'libsql';
import { refuseNewer } from './database.ts';

/** Stored as `user_version`. It is released, so a change of the schema needs a new format and a migration to it. */
const FORMAT = 2;

const SCHEMA = `
  CREATE TABLE conversations (id TEXT PRIMARY KEY, seq INTEGER NOT NULL, listing TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    format INTEGER NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (conversation, seq)
  );
  CREATE TABLE snapshots (conversation TEXT PRIMARY KEY, build TEXT NOT NULL, snapshot BLOB NOT NULL);
  CREATE TABLE records (
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    version INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (kind, id)
  );
  CREATE TABLE indexed (conversation TEXT PRIMARY KEY, seq INTEGER NOT NULL) WITHOUT ROWID;
  CREATE VIRTUAL TABLE texts USING fts5(
    conversation UNINDEXED, seq UNINDEXED, text, tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0
  );
  INSERT INTO texts (texts, rank) VALUES ('secure-delete', 1);
  CREATE TRIGGER cascade AFTER DELETE ON conversations BEGIN
    DELETE FROM texts WHERE rowid IN
      (SELECT e.id FROM indexed i JOIN events e USING (conversation) WHERE conversation = old.id AND e.seq <= i.seq);
    DELETE FROM indexed WHERE conversation = old.id;
    DELETE FROM snapshots WHERE conversation = old.id;
    DELETE FROM events WHERE conversation = old.id;
  END`;

/** Creates the tables in an empty database, and refuses a database of another format. */
export function prepareSchema(db: Database.Database): void {
  const [format] = db.prepare('PRAGMA user_version').raw().get() as [number];
  refuseNewer(format, FORMAT);
  if (format === 0) db.exec(`BEGIN; ${SCHEMA}; PRAGMA user_version = ${FORMAT}; COMMIT`);
  else if (format < FORMAT)
    throw new Error(
      `it has format ${format}, which is too old. Start the previous release of Muster on it once first.`,
    );
}
