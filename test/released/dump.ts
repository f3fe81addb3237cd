import { userInfo } from 'node:os';
import { join } from 'node:path';
import Database from 'libsql';
import { WORKSPACE } from './project.ts';

/** Takes this machine's names out of a dump. */
export const portable = (sql, { workspace }) =>
  sql.replaceAll(workspace, WORKSPACE).replaceAll(`"user":"${userInfo().username}"`, '"user":"someone"');

/** The statements that make a stopped server's SQLite database again. */
export function dumpSqlite(muster) {
  const db = new Database(join(muster.data, 'muster.db'));
  const rows = (sql) => db.prepare(sql).raw().all();
  const literal = (value) => (typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : value);
  const inserts = (table, columns = '*') =>
    rows(`SELECT ${columns} FROM ${table}`).map(
      (row) => `INSERT INTO ${table}${columns === '*' ? '' : ` (${columns})`} VALUES (${row.map(literal).join(', ')})`,
    );
  const statements = [
    `PRAGMA user_version = ${rows('PRAGMA user_version')}`,
    ...rows("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL AND name NOT GLOB 'texts_*'").flat(),
    "INSERT INTO texts (texts, rank) VALUES ('secure-delete', 1)",
    ...['conversations', 'events', 'records', 'indexed'].flatMap((table) => inserts(table)),
    ...inserts('texts', 'rowid, conversation, seq, text'),
  ];
  return `${statements.join(';\n')};\n`;
}
