import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { openStore } from '../../../server/platform/store/store.ts';
import { readPages } from '../../../server/team/journal/replay.ts';
import { tempFolder } from '../../support/folders.ts';

const workerScript = fileURLToPath(new URL('../../../dist/sqlite-worker.js', import.meta.url));

export const sqliteIn = (folder = tempFolder()) => ({ file: join(folder, 'muster.db') });

/** A store on `{ url }` or `{ file }`. */
export async function open(place, build = 'one') {
  const store = await openStore({ ...place, workerScript, build });
  onTestFinished(() => store.close());
  await store.opened();
  return store;
}

export const listing = (id, more) => ({
  id,
  title: `About ${id}`,
  state: 'idle',
  needs: 0,
  rewinds: [],
  updatedAt: 1,
  ...more,
});

/** Entries that follow `after`, each a message with one of `texts`. */
export const said = (after, ...texts) =>
  texts.map((text, index) => ({
    seq: after + index + 1,
    at: 1_800_000_000_000 + after + index,
    json: JSON.stringify({ type: 'message.queued', text }),
  }));

export const say = (store, id, after, ...texts) => store.append(listing(id), after, said(after, ...texts));

export async function readAll(store, id) {
  const entries = [];
  for await (const page of readPages(store, id)) entries.push(...page);
  return entries;
}
