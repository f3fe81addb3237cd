import { isDeepStrictEqual } from 'node:util';
import type { Listing } from '../../../shared/api/conversations.ts';
import { readPages } from '../../team/journal/replay.ts';
import type { SqlStore } from './store.ts';

export interface Copied {
  conversations: number;
  events: number;
  records: number;
}

/** Conversations copied side by side, so that they share commits. Each holds a page or two in memory. */
const CONCURRENCY = 16;

const differs = (what: string): Error => new Error(`The database already has a different ${what}, and keeps it.`);

/** Adds to `to` whatever it lacks of `from`, and reads it all back. It overwrites nothing, so it is safe to repeat. */
export async function copyStore(from: SqlStore, to: SqlStore): Promise<Copied> {
  const listings = await from.list();
  const copied = { conversations: listings.length, events: 0, records: 0 };
  const queue = listings.values();
  async function copySome(): Promise<void> {
    for (const listing of queue) {
      const events = await copyJournal(from, to, listing);
      copied.events += events;
    }
  }
  await Promise.all(Array.from({ length: CONCURRENCY }, copySome));

  for (const kind of await from.recordKinds()) {
    const records = await from.records(kind);
    await Promise.all(records.map(({ id, json }) => to.putRecord(kind, id, json, 0)));
    const stored = new Map((await to.records(kind)).map(({ id, json }) => [id, json]));
    for (const { id, json } of records) if (stored.get(id) !== json) throw differs(`${kind} record ${id}`);
    copied.records += records.length;
  }
  return copied;
}

/** Resolves with the number of events in the journal. */
async function copyJournal(from: SqlStore, to: SqlStore, listing: Listing): Promise<number> {
  const { id } = listing;
  const present = await compare(from, to, id);
  let seq = present;
  for await (const page of readPages(from, id, seq)) {
    await to.append(listing, seq, page);
    seq += page.length;
  }
  if (seq === present) return seq;
  const isWhole = (await compare(from, to, id, present)) === seq && isDeepStrictEqual(await to.find(id), listing);
  if (!isWhole) throw new Error(`The copy of conversation ${id} did not read back whole.`);
  return seq;
}

/** Resolves with the `seq` of the last event that both stores have, and rejects if they differ up to there. */
async function compare(from: SqlStore, to: SqlStore, id: string, after = 0): Promise<number> {
  let seq = after;
  for await (const copies of readPages(to, id, after)) {
    // A page may end early, where its events are large.
    for await (const originals of readPages(from, id, seq, seq + copies.length))
      for (const original of originals) {
        if (!isDeepStrictEqual(original, copies[original.seq - (copies[0]?.seq ?? 0)]))
          throw differs(`event ${original.seq} in conversation ${id}`);
        seq++;
      }
  }
  return seq;
}
