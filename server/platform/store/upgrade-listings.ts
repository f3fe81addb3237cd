// A listing that the previous release stored lacks `rewinds`, which tell what to hide from other readers, and its title
// may come from a rewound message. Both are read from the journal when the store is opened.
import type { Listing } from '../../../shared/api/conversations.ts';
import { isOfType } from '../../../shared/protocol/withheld.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { Projections } from '../../team/journal/projections.ts';
import { readPages, replay } from '../../team/journal/replay.ts';
import type { Store } from '../../team/ports.ts';
import { log } from '../log.ts';
import type { Queries } from './queries.ts';

/** Safe on several servers at once, since a listing that has changed meanwhile is left alone. */
export async function upgradeListings(queries: Queries): Promise<void> {
  for (const json of await queries.outdatedListings()) {
    const listing: Listing = JSON.parse(json);
    try {
      const upgraded = { ...listing, ...(await readRewinds(queries, listing.id)) };
      await queries.relist(listing.id, json, JSON.stringify(upgraded));
    } catch (error) {
      // The disk is full or the journal is damaged. The next start tries again.
      log.error(new Error(`The listing of conversation ${listing.id} was not upgraded: ${messageOf(error)}`));
    }
  }
}

/** Until a listing is upgraded, nobody can tell what was rewound, so the conversation is not shared. */
export const unsharedIfOutdated = (listing: Listing): Listing =>
  listing.shared && !listing.rewinds ? { ...listing, shared: undefined } : listing;

/** Only a journal that holds a rewind needs a replay. */
async function readRewinds(store: Pick<Store, 'read'>, id: string): Promise<Partial<Listing>> {
  for await (const page of readPages(store, id)) {
    if (!page.some(({ json }) => isOfType(json, 'conversation.rewound'))) continue;
    const projections = new Projections();
    await replay(projections, store, id);
    const { rewinds, title } = projections.state;
    return { rewinds, title };
  }
  return { rewinds: [] };
}
