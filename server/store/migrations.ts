import type Database from 'libsql';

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
  `CREATE TABLE records (
     kind TEXT NOT NULL,
     id TEXT NOT NULL,
     version INTEGER NOT NULL,
     json TEXT NOT NULL,
     PRIMARY KEY (kind, id)
   );`,
];

export function migrate(db: Database.Database): void {
  const [format] = db.prepare('PRAGMA user_version').raw().get() as [number];
  if (format > MIGRATIONS.length)
    throw new Error(
      `it has format ${format}, from a newer Muster. This one reads up to format ${MIGRATIONS.length}, so upgrade it.`,
    );
  for (const [index, migration] of MIGRATIONS.entries())
    if (index >= format) db.exec(`BEGIN; ${migration}; PRAGMA user_version = ${index + 1}; COMMIT`);
}
