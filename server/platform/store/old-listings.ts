// A listing that an earlier Muster stored lacks its `rewinds`, by which readers are kept from what was rewound, and
// may have a rewound message as its title. Each is made again from its journal when it is first read.
import type { Listing } from '../../../shared/api/conversations.ts';
import { isOfType } from '../../../shared/protocol/withheld.ts';
import type { Rewind } from '../../../shared/state/rewinds.ts';
import { Projections } from '../../team/journal/projections.ts';
import { readPages, replay } from '../../team/journal/replay.ts';
import type { Store } from '../../team/ports.ts';
import { log } from '../log.ts';

/** Has `store` give only listings of today's form. */
export function upgradingListings<Given extends Store>(store: Given): Given {
  const [list, find] = [store.list.bind(store), store.find.bind(store)];
  let queue: Promise<unknown> = Promise.resolve();

  async function upgrade(old: Listing): Promise<Listing> {
    const stored = await find(old.id);
    // Another request may have upgraded or deleted it meanwhile.
    if (!stored || stored.rewinds) return stored ?? unshared(old);
    const { seq, ...fields } = await readJournal(store, old.id);
    // Read again, so that it is no older than event `seq`. If it is newer, the store refuses it.
    const listing = { ...((await find(old.id)) ?? stored), ...fields };
    // On a full disk the answer is right all the same.
    if (seq > 0) await store.append(listing, seq, []).catch(() => {});
    return listing;
  }

  /** One at a time, so that no journal is read twice and working teams wait behind one read at most. */
  function current(listing: Listing): Listing | Promise<Listing> {
    if (listing.rewinds) return listing;
    const upgraded = queue
      .then(() => upgrade(listing))
      .catch((error): Listing => {
        log.error(error);
        return unshared(listing);
      });
    queue = upgraded;
    return upgraded;
  }

  return Object.assign(store, {
    list: async () => Promise.all((await list()).map(current)),
    find: (id: string) => find(id).then((listing) => listing && current(listing)),
  });
}

/** Nobody can tell what was rewound in a journal that cannot be read, so others are shown none of it. */
const unshared = (listing: Listing): Listing => ({ ...listing, shared: undefined });

/** What a listing lacks, as of the last event. Only a journal that holds a rewind needs a replay. */
async function readJournal(store: Store, id: string): Promise<{ seq: number; rewinds: Rewind[]; title?: string }> {
  let seq = 0;
  for await (const page of readPages(store, id)) {
    if (page.some(({ json }) => isOfType(json, 'conversation.rewound'))) {
      const projections = new Projections();
      await replay(projections, store, id);
      const { seq, rewinds, title } = projections.state;
      return { seq, rewinds, title };
    }
    seq += page.length;
  }
  return { seq, rewinds: [] };
}
