import { type Context, Hono } from 'hono';
import type { z } from 'zod';
import type { Listing } from '../../shared/api.ts';
import { type Finding, FindingFields, FindingsQuery } from '../../shared/api-studio.ts';
import type { Person } from '../../shared/people.ts';
import { parseOrRefuse, Refusal } from '../../shared/refusal.ts';
import { maySee } from '../../shared/rights.ts';
import type { Feature, Host } from '../feature.ts';
import type { Tool } from '../team/ports.ts';
import { Ledger, RECORD_FINDING } from './ledger.ts';
import { dashboardOf, findingsAsMarkdown, findingsOf } from './reports.ts';

/** The call in the journal is the record, so running it has nothing left to do. */
const recordFinding: Tool<z.infer<typeof FindingFields>> = {
  name: RECORD_FINDING,
  description: 'Keep a finding or deliverable for the user. Output files go under outputs/.',
  parameters: FindingFields,
  access: 'read',
  action: () => undefined,
  run: async () => 'Recorded.',
};

function respond(c: Context, title: string, findings: Finding[]): Response {
  const { format } = parseOrRefuse(FindingsQuery, c.req.query());
  if (!format) return c.json(findings);
  c.header('Content-Disposition', `attachment; filename="findings.${format === 'json' ? 'json' : 'md'}"`);
  if (format === 'json') return c.json(findings);
  return c.body(findingsAsMarkdown(title, findings), 200, { 'Content-Type': 'text/markdown; charset=utf-8' });
}

/** Findings and deliverables, and each role's record of runs. */
export function createResults({ store }: Host, _catalog?: unknown): Feature {
  const ledgers = new Map<string, Ledger>();

  async function ledgerOf(listing: Listing): Promise<Ledger> {
    const ledger = ledgers.get(listing.id) ?? new Ledger(listing);
    ledgers.set(listing.id, ledger);
    ledger.listing = listing;
    await ledger.catchUp(store);
    return ledger;
  }

  /** One at a time, so that the commits of working teams wait behind one read at most. */
  async function ledgersFor(person: Person): Promise<Ledger[]> {
    const all: Ledger[] = [];
    const listings = await store.list();
    // Another server may have deleted some.
    const ids = new Set(listings.map(({ id }) => id));
    for (const id of ledgers.keys()) if (!ids.has(id)) ledgers.delete(id);
    for (const listing of listings) if (!listing.demo && maySee(person, listing)) all.push(await ledgerOf(listing));
    return all;
  }

  const routes = new Hono()
    .get('/conversations/:id/findings', async (c) => {
      const listing = (await store.list()).find(({ id }) => id === c.req.param('id'));
      if (!listing) throw new Refusal('not_found', 'There is no such conversation.');
      return respond(c, listing.title, (await ledgerOf(listing)).findings());
    })
    .get('/roles/:role/findings', async (c) =>
      respond(c, c.req.param('role'), findingsOf(c.req.param('role'), await ledgersFor(c.get('person')))),
    )
    .get('/roles/:role/dashboard', async (c) =>
      c.json(dashboardOf(c.req.param('role'), await ledgersFor(c.get('person')))),
    );

  const equipment = { tools: [recordFinding] };
  return {
    routes,
    equip: ({ setup }) => (setup.reviews ? {} : equipment),
    erase: async (conversation) => void ledgers.delete(conversation),
  };
}
