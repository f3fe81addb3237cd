import { nanoid } from 'nanoid';
import type { DataFolder } from '../data/data-folder.ts';
import type { Records } from '../team/ports.ts';

const KIND = 'owner';

/** The owner's token on every server. The first to ask brings its data folder's, so a migration keeps links working. */
export async function sharedToken(store: Records, data: DataFolder): Promise<string> {
  const inFolder = data.read('token')?.trim();
  await store.putRecord(KIND, 'token', JSON.stringify(inFolder || nanoid(32)), 0);
  const [kept] = await store.records(KIND);
  const token: string = JSON.parse(kept?.json ?? '');
  if (!inFolder) data.write('token', `${token}\n`);
  return token;
}
