// Each role's documents, in a database of its own. Queries block, so they have a thread. Import it dynamically, to keep it a file of its own.
import { existsSync, rmSync, statSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';
import Database from 'libsql';
import type { KnowledgeDocument } from '../../../shared/api/library/studio.ts';
import { passagesOf, queryFor, type Text, termsOf } from './passages.ts';

export const file = new URL(import.meta.url);

const MAX_HITS = 6;
const SCHEMA = `
  PRAGMA busy_timeout = 10000;
  PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS documents (name TEXT PRIMARY KEY, bytes INTEGER, passages INTEGER, at INTEGER);
  CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(
    terms, text UNINDEXED, name UNINDEXED, place UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2'
  );`;

const databases = new Map<string, { db: Database.Database; identity: string }>();

function identityOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}

/** Another server may have erased the file, and made a new one. */
function open(path: string): Database.Database {
  const known = databases.get(path);
  if (known?.identity === identityOf(path)) return known.db;
  known?.db.close();
  databases.delete(path);
  const db = new Database(path);
  db.exec(SCHEMA);
  databases.set(path, { db, identity: identityOf(path) });
  return db;
}

function drop(db: Database.Database, name: string): void {
  if (!db.prepare('DELETE FROM documents WHERE name = ?').run([name]).changes) return;
  db.prepare('DELETE FROM passages WHERE name = ?').run([name]);
  // The index keeps a deleted passage's words until it is merged.
  db.exec("INSERT INTO passages (passages) VALUES ('optimize')");
}

const operations = {
  list: (path: string): KnowledgeDocument[] =>
    existsSync(path)
      ? (open(path).prepare('SELECT * FROM documents ORDER BY name').all([]) as KnowledgeDocument[])
      : [],

  add(path: string, name: string, bytes: number, text: Text): void {
    const db = open(path);
    db.transaction(() => {
      drop(db, name);
      const insert = db.prepare('INSERT INTO passages VALUES (?, ?, ?, ?)');
      const passages = [...passagesOf(text)];
      for (const { text, place } of passages) insert.run([termsOf(text, 'index'), text, name, place]);
      db.prepare('INSERT INTO documents VALUES (?, ?, ?, ?)').run([name, bytes, passages.length, Date.now()]);
    })();
  },

  /** A document that `to` has already stays as it is. It can be repeated after a crash. */
  copy(from: string, to: string): void {
    const [source, db] = [open(from), open(to)];
    const select = source.prepare('SELECT terms, text, name, place FROM passages WHERE name = ?').raw();
    const addDocument = db.prepare('INSERT OR IGNORE INTO documents VALUES (?, ?, ?, ?)');
    const addPassage = db.prepare('INSERT INTO passages VALUES (?, ?, ?, ?)');
    db.transaction(() => {
      for (const { name, bytes, passages, at } of operations.list(from))
        if (addDocument.run([name, bytes, passages, at]).changes)
          for (const passage of select.all([name])) addPassage.run(passage);
    })();
  },

  remove(path: string, name: string): void {
    const db = open(path);
    db.transaction(() => drop(db, name))();
    if (operations.list(path).length === 0) operations.erase(path);
  },

  erase(path: string): void {
    databases.get(path)?.db.close();
    databases.delete(path);
    rmSync(path, { force: true });
  },

  /** The best first. */
  search(path: string, words: string) {
    const query = queryFor(words);
    if (!query || !existsSync(path)) return [];
    const select = open(path).prepare('SELECT text, name, place FROM passages(?) ORDER BY rank LIMIT ?');
    return select.all([query, MAX_HITS]) as { text: string; name: string; place: string }[];
  },
};
export type Operations = typeof operations;

parentPort?.on('message', ({ operation, args, port }) => {
  try {
    port.postMessage({ result: Reflect.apply(operations[operation as keyof Operations], undefined, args) });
  } catch (error) {
    port.postMessage({ fault: (error as Error).message });
  }
});
