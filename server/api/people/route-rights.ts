import type { Context } from 'hono';
import { matchedRoutes } from 'hono/route';
import { whyNotAs, whyNotAttend, whyNotWorkIn } from '../../../shared/protocol/rights.ts';
import { declarationOf, type Route } from '../../platform/route.ts';
import type { Services } from '../services.ts';
import { findVisible, refuseIf } from './command-rights.ts';

const IN_CONVERSATION = '/api/conversations/:id/';

/** Asks the router which route will answer, so that no spelling of a path is judged as one route and served by another. */
export function routeOf(c: Context): Partial<Route> & { path?: string } {
  const matched = matchedRoutes(c).find(({ method }) => method !== 'ALL');
  return matched ? { path: matched.path, ...declarationOf(matched.handler) } : {};
}

/** Refuses a caller who lacks the rights that the route declares. */
export async function checkRoute(c: Context, { store, status }: Services): Promise<void> {
  const by = c.get('person');
  const { path = '', who = 'owner', query } = routeOf(c);
  if (who !== 'anyone') refuseIf(whyNotAs(by, who));
  // A handler may read the query either way, and the two differ where the name comes twice in different spellings.
  if (query?.shape.workspace)
    for (const named of [c.req.query('workspace'), c.req.query().workspace])
      if (named || who !== 'viewer') refuseIf(whyNotWorkIn(by, named || status().workspace));
  if (!path.startsWith(IN_CONVERSATION)) return;
  const listing = await findVisible(store, by, c.req.path.split('/')[3] ?? '');
  if (who === 'operator') refuseIf(whyNotAttend(by, listing));
}
