// Earlier versions kept drafts under no name. They belong to whoever's token was saved with them.
import { delMany, entries, setMany } from 'idb-keyval';
import type { Person } from '../../shared/protocol/people.ts';
import { personKey } from './person-key.ts';
import { DRAFTS_ARE_NAMED } from './token.ts';

const isUnnamed = ([key]: [string, unknown]): boolean => /^muster\.(draft|files|studio)\./.test(key);

/** Gives them to that person, once, unless the token has changed since they were written. */
export async function adoptUnnamedDrafts(person: Person): Promise<void> {
  if (localStorage.getItem(DRAFTS_ARE_NAMED)) return;
  localStorage.setItem(DRAFTS_ARE_NAMED, 'true');
  const named = (key: string): string => personKey(person, key.replace('muster.', ''));
  for (const storage of [localStorage, sessionStorage])
    for (const [key, value] of Object.entries(storage).filter(isUnnamed)) {
      storage.removeItem(key);
      storage.setItem(named(key), value);
    }
  const files = (await entries<string>()).filter(isUnnamed);
  await setMany(files.map(([key, value]) => [named(key), value]));
  await delMany(files.map(([key]) => key));
}
