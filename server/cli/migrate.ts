import { existsSync } from 'node:fs';
import { storeOf } from '../app/main.ts';
import type { Options } from '../app/options.ts';
import { DataFolder } from '../platform/data/data-folder.ts';
import { tryLock } from '../platform/data/lock.ts';
import { copyStore } from '../platform/store/copy.ts';
import { databaseUrlIn } from '../platform/store/postgres-url.ts';
import { SQLITE_FILE } from '../platform/store/store.ts';
import { WrongUsage } from './usage.ts';

export async function migrate(options: Options): Promise<void> {
  const url = databaseUrlIn(process.env);
  if (!url) throw new WrongUsage('Set MUSTER_DATABASE_URL to the PostgreSQL database to copy into.');
  const data = new DataFolder(options.data);
  if (!existsSync(data.file(SQLITE_FILE)))
    throw new Error(`There is no ${data.file(SQLITE_FILE)}. Name its folder with --data.`);
  if (!tryLock(data.path)) throw new Error(`A running Muster holds ${data.path}. Stop it first.`);

  const [from, to] = await Promise.all([storeOf(data), storeOf(data, url)]);
  try {
    await Promise.all([from.opened(), to.opened()]);
    const { conversations, events, records } = await copyStore(from, to);
    console.log(
      `Copied and verified. Conversations: ${conversations}. Events: ${events}. Tokens and schedules: ${records}.`,
    );
  } finally {
    await Promise.all([from.close(), to.close()]);
  }
}
