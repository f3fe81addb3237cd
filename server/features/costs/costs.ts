import { Hono } from 'hono';
import { LRUCache } from 'lru-cache';
import { Costs } from '../../../shared/api/costs.ts';
import { CostLedger } from '../../../shared/costs/cost-ledger.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { withheldFrom } from '../../../shared/protocol/rights.ts';
import { shownTo } from '../../../shared/protocol/withheld.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { forViewers } from '../../platform/route.ts';
import { catchUp, readingAs } from '../../team/journal/replay.ts';

const LEDGERS_KEPT = 20;

/** Says where a conversation's money went. Its journal is read only when someone asks. */
export function createCosts({ store }: Host): Feature {
  /** The latest asked for, by conversation, so that an open page has only the new events read. */
  const kept = new LRUCache<string, { withheld: string; ledger: CostLedger }>({ max: LEDGERS_KEPT });

  function ledgerOf(conversation: string, withheld: string): CostLedger {
    const known = kept.get(conversation);
    const ledger = known?.withheld === withheld ? known.ledger : new CostLedger();
    kept.set(conversation, { withheld, ledger });
    return ledger;
  }

  const route = forViewers('What each agent and task cost, and what broke the cache', Costs);
  const routes = new Hono().get('/conversations/:id/costs', route, async (c) => {
    const listing = await store.find(c.req.param('id'));
    if (!listing) throw new Refusal('not_found', 'There is no such conversation.');
    const person = c.get('person');
    const ledger = ledgerOf(listing.id, withheldFrom(person, listing).join());
    await catchUp(ledger, readingAs(shownTo(person, listing), store), listing.id);
    return c.json(ledger.report());
  });

  return { routes, erase: async (conversation) => void kept.delete(conversation) };
}
