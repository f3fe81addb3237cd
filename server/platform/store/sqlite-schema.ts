import type Database from 'libsql';
import { refuseNewer } from './database.ts';

/** Entry N takes a database from format N to format N + 1. A released entry never changes. */
const MIGRATIONS = [
  `CREATE TABLE conversations (
     id TEXT PRIMARY KEY,
     seq INTEGER NOT NULL,
     indexed_seq INTEGER NOT NULL DEFAULT 0,
     listing TEXT NOT NULL
   ) WITHOUT ROWID;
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
   CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'trigram');
   INSERT INTO texts (texts, rank) VALUES ('secure-delete', 1);`,
  // The next search builds the index anew.
  `CREATE TABLE records (
     kind TEXT NOT NULL,
     id TEXT NOT NULL,
     version INTEGER NOT NULL,
     json TEXT NOT NULL,
     PRIMARY KEY (kind, id)
   );
   DROP TABLE texts;
   ALTER TABLE conversations DROP COLUMN indexed_seq;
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
   END`,
];

export function migrate(db: Database.Database): void {
  const [format] = db.prepare('PRAGMA user_version').raw().get() as [number];
  refuseNewer(format, MIGRATIONS.length);
  for (const [index, migration] of MIGRATIONS.entries())
    if (index >= format) db.exec(`BEGIN; ${migration}; PRAGMA user_version = ${index + 1}; COMMIT`);
}
