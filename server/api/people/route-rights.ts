// Loaded when somebody other than an owner first calls a route, since the table brings every schema with it.
import type { Context } from 'hono';
import { matchedRoutes } from 'hono/route';
import { routeNamed } from '../../../shared/api/routes.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { whyNotAs, whyNotAttend, whyNotWorkIn } from '../../../shared/protocol/rights.ts';
import type { Store } from '../../team/ports.ts';
import { findVisible, refuseIf } from './command-rights.ts';

const IN_CONVERSATION = '/api/conversations/:id/';

/** Asks the router which route will answer, so that no spelling of a path is judged as one route and served by another. */
export async function checkRoute(
  c: Context,
  by: Person,
  store: Pick<Store, 'find'>,
  usualWorkspace: string,
): Promise<void> {
  const { method = '', path = '' } = matchedRoutes(c).find((matched) => matched.method !== 'ALL') ?? {};
  const { who = 'owner', query } = routeNamed(`${method} ${path}`) ?? {};
  if (who !== 'anyone') refuseIf(whyNotAs(by, who));
  // A handler may read the query either way, and the two differ where the name comes twice in different spellings.
  if (query?.shape.workspace)
    for (const named of [c.req.query('workspace'), c.req.query().workspace])
      if (named || who !== 'viewer') refuseIf(whyNotWorkIn(by, named || usualWorkspace));
  if (!path.startsWith(IN_CONVERSATION)) return;
  const listing = await findVisible(store, by, c.req.path.split('/')[3] ?? '');
  if (who === 'operator') refuseIf(whyNotAttend(by, listing));
}
