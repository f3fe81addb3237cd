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

/** The kind of record that notes, in the target, each thing that was copied into it. */
const COPIED = 'copied';

/**
 * Adds to `to` whatever it lacks of `from`, and reads it all back. It is safe to repeat: it overwrites nothing, and
 * leaves out what was copied earlier and has been deleted or revoked in `to` since.
 */
export async function copyStore(from: SqlStore, to: SqlStore): Promise<Copied> {
  const listings = await from.list();
  const copied = { conversations: 0, events: 0, records: 0 };
  const earlier = new Set((await to.records(COPIED)).map(({ id }) => id));
  const queue = listings.values();
  async function copySome(): Promise<void> {
    for (const listing of queue) {
      if (earlier.has(listing.id) && !(await to.find(listing.id))) continue;
      const events = await copyJournal(from, to, listing);
      await to.putRecord(COPIED, listing.id, '{}', 0);
      copied.conversations++;
      copied.events += events;
    }
  }
  await Promise.all(Array.from({ length: CONCURRENCY }, copySome));

  for (const kind of await from.recordKinds())
    for (const { id, json } of await from.records(kind)) {
      const name = `${kind} record ${id}`;
      if (earlier.has(name) && !(await to.record(kind, id))) continue;
      await to.putRecord(kind, id, json, 0);
      if ((await to.record(kind, id))?.json !== json) throw differs(name);
      await to.putRecord(COPIED, name, '{}', 0);
      copied.records++;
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
