import { join } from 'node:path';
import Database from 'libsql';
import { query } from './postgres.ts';

/** Runs SQL on the store of a server that is not running. */
export async function editDatabase({ data, environment }, sql) {
  if (environment.MUSTER_DATABASE_URL)
    return query(environment.MUSTER_DATABASE_URL, `SET search_path = muster; ${sql}`);
  const db = new Database(join(data, 'muster.db'));
  db.exec(sql);
  db.close();
}
