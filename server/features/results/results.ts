import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { InWorkspace, type Listing } from '../../../shared/api/conversations.ts';
import {
  Finding,
  FindingFields,
  FindingsQuery,
  RoleDashboard,
  RoleFindingsQuery,
} from '../../../shared/api/library/studio.ts';
import { RECORD_FINDING, sameName } from '../../../shared/protocol/names.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { maySee, withheldFrom } from '../../../shared/protocol/rights.ts';
import { shownTo } from '../../../shared/protocol/withheld.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { openLibrary } from '../../library/library.ts';
import { forViewers } from '../../platform/route.ts';
import { catchUp, readingAs } from '../../team/journal/replay.ts';
import type { Tool } from '../../team/tool.ts';
import { Ledger } from './ledger.ts';
import { dashboardOf, findingsAsMarkdown, findingsOf, type IsRole } from './reports.ts';

/** The call in the journal is the record, so running it has nothing left to do. */
const recordFinding: Tool<z.infer<typeof FindingFields>> = {
  name: RECORD_FINDING,
  description: 'Keep a finding or deliverable for the user. Output files go under outputs/.',
  parameters: FindingFields,
  access: 'read',
  carriesWords: true,
  prepare: () => ({ run: async () => 'Recorded.' }),
};

const Findings = [z.array(Finding), 'text/markdown'];
const FINDINGS = forViewers('Its findings, oldest first', Findings, { query: FindingsQuery });
const ROLE_FINDINGS = forViewers('Its findings in them, oldest first', Findings, { query: RoleFindingsQuery });
const DASHBOARD = forViewers("A role's runs in the conversations that you see", RoleDashboard, { query: InWorkspace });

function respond(c: Context, title: string, findings: Finding[]): Response {
  const { format } = parseOrRefuse(FindingsQuery, c.req.query());
  if (!format) return c.json(findings);
  c.header('Content-Disposition', `attachment; filename="findings.${format === 'json' ? 'json' : 'md'}"`);
  if (format === 'json') return c.json(findings);
  return c.body(findingsAsMarkdown(title, findings), 200, { 'Content-Type': 'text/markdown; charset=utf-8' });
}

/** Findings and deliverables, and each role's record of runs. */
export function createResults(host: Host): Feature {
  const { store, workspaceAt } = host;
  const { identities } = host.use(openLibrary).catalog;
  /** By conversation, then by the events that are withheld from the reader. */
  const ledgers = new Map<string, Map<string, Ledger>>();

  async function ledgerOf(listing: Listing, person: Person): Promise<Ledger> {
    const views = ledgers.get(listing.id) ?? new Map<string, Ledger>();
    const withheld = withheldFrom(person, listing).join();
    const ledger = views.get(withheld) ?? new Ledger(listing);
    ledgers.set(listing.id, views.set(withheld, ledger));
    ledger.listing = listing;
    await catchUp(ledger, readingAs(shownTo(person, listing), store), listing.id);
    return ledger;
  }

  /** One at a time, so that the commits of working teams wait behind one read at most. */
  async function ledgersFor(person: Person): Promise<Ledger[]> {
    const all: Ledger[] = [];
    const listings = await store.list();
    // Another server may have deleted some.
    const ids = new Set(listings.map(({ id }) => id));
    for (const id of ledgers.keys()) if (!ids.has(id)) ledgers.delete(id);
    for (const listing of listings)
      if (!listing.demo && maySee(person, listing)) all.push(await ledgerOf(listing, person));
    return all;
  }

  function roleNamedIn(c: Context): IsRole {
    const [here, id] = [workspaceAt(c.req.query('workspace')), c.req.param('role') ?? ''];
    const key = identities.keyOf(here, id);
    // What a role did stays on record when its file is gone.
    if (!key) return (workspace, role) => workspace === here && sameName(role.id, id);
    const verdicts = new Map<string, boolean>();
    return (workspace, role) => {
      const use = JSON.stringify([workspace, role]);
      if (!verdicts.has(use)) verdicts.set(use, identities.keyOfUsed(workspace, role) === key);
      return verdicts.get(use) === true;
    };
  }

  const readable = (c: Context): Promise<Ledger[]> => ledgersFor(c.get('person'));
  const routes = new Hono()
    .get('/conversations/:id/findings', FINDINGS, async (c) => {
      const listing = await store.find(c.req.param('id'));
      if (!listing) throw new Refusal('not_found', 'There is no such conversation.');
      return respond(c, listing.title, (await ledgerOf(listing, c.get('person'))).findings());
    })
    .get('/roles/:role/dashboard', DASHBOARD, async (c) => c.json(dashboardOf(roleNamedIn(c), await readable(c))))
    .get('/roles/:role/findings', ROLE_FINDINGS, async (c) =>
      respond(c, c.req.param('role'), findingsOf(roleNamedIn(c), await readable(c))),
    );

  return {
    routes,
    equip: ({ setup }) => (setup.reviews ? {} : { tools: [recordFinding] }),
    erase: async (conversation) => void ledgers.delete(conversation),
  };
}
