// A listing that an earlier Muster stored lacks its `rewinds`, by which readers are kept from what was rewound, and
// may have a rewound message as its title. Each is made again from its journal when it is first read.
import type { Listing } from '../shared/api.ts';
import { isOfType } from '../shared/withheld.ts';
import { log } from './log.ts';
import { listingOf } from './team/journal.ts';
import type { Store } from './team/ports.ts';
import { Projections } from './team/projections.ts';
import { readPages, replay } from './team/replay.ts';

/** Has `store` give only listings of today's form. */
export function upgradingListings<Given extends Store>(store: Given): Given {
  const [list, find] = [store.list.bind(store), store.find.bind(store)];
  let queue: Promise<unknown> = Promise.resolve();

  async function upgrade(old: Listing): Promise<Listing> {
    const stored = await find(old.id);
    if (!stored || stored.rewinds) return stored ?? { ...old, shared: undefined };
    const { listing, seq } = await relist(store, stored);
    // On a full disk, or if the conversation has moved on, the answer is right all the same.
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
        // Nobody can tell what was rewound in a journal that cannot be read, so it is not shown to others.
        return { ...listing, shared: undefined };
      });
    queue = upgraded;
    return upgraded;
  }

  return Object.assign(store, {
    list: async () => Promise.all((await list()).map(current)),
    find: (id: string) => find(id).then((listing) => listing && current(listing)),
  });
}

/** The listing as of event `seq`. Only a journal that holds a rewind needs a replay. */
async function relist(store: Store, old: Listing): Promise<{ listing: Listing; seq: number }> {
  let seq = 0;
  let at = old.updatedAt;
  let rewound = false;
  for await (const page of readPages(store, old.id)) {
    rewound ||= page.some(({ json }) => isOfType(json, 'conversation.rewound'));
    seq += page.length;
    at = page.at(-1)?.at ?? at;
  }
  const hasMovedOn = at > old.updatedAt;
  if (!rewound && !hasMovedOn) return { listing: { ...old, rewinds: [] }, seq };
  const projections = new Projections();
  await replay(projections, store, old.id);
  return { listing: listingOf(old.id, projections.state), seq: projections.state.seq };
}
