import type { HttpBindings } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { z } from 'zod';
import { InWorkspace, RoleList, ServerStatus, StartQuery } from '../../../shared/api/conversations.ts';
import { Settings } from '../../../shared/api/settings.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import { LEADER_ROLE } from '../../../shared/protocol/names.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { parseJson, parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { isOwner } from '../../../shared/protocol/rights.ts';
import { forAnyone, forOperators, forOwners, forViewers } from '../../platform/route.ts';
import { describeError, HTTP_STATUS, tooLarge } from '../errors.ts';
import { modeFor, workspaceFor } from '../people/command-rights.ts';
import type { QuotaOf } from '../people/quota.ts';
import { checkRoute, routeOf } from '../people/route-rights.ts';
import { tokenRoutes } from '../people/token-routes.ts';
import { type Tokens, tokenIn } from '../people/tokens.ts';
import type { Services } from '../services.ts';
import { conversationRoutes } from './conversation-routes.ts';
import type { Site } from './site.ts';
import { startRoute } from './start-route.ts';

declare module 'hono' {
  interface ContextVariableMap {
    /** Who calls a route under `/api`. */
    person: Person;
  }
}

/** Even if model output became markup, it could run no script and load nothing from elsewhere. */
const POLICY = {
  defaultSrc: ["'self'"],
  imgSrc: ["'self'", 'data:', 'blob:'],
  styleSrc: ["'self'", "'unsafe-inline'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

const Health = z.object({ ok: z.boolean() });
const CHECK_START = forOperators('Refuses a role, model or workflow as `create` would', Health, { query: StartQuery });
const OpenApi = z.looseObject({ openapi: z.string() });
const SettingsPatch = z
  .looseObject({})
  .describe('A JSON merge patch. Null restores a default, and a hidden secret stays as it is.');

const limitBody: MiddlewareHandler = (c, next) => {
  const maxSize = routeOf(c).maxBytes ?? INPUT_LIMITS.commandBytes;
  const onError = (): never => {
    // The rest of the body is never read, so the client must not send another request after it.
    c.header('Connection', 'close');
    throw tooLarge('The request', maxSize);
  };
  return bodyLimit({ maxSize, onError })(c, next);
};

export function createRoutes(
  services: Services,
  site: Site,
  tokens: Tokens,
  quotaOf: QuotaOf,
  clientFolder: string,
): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();

  app.get('/healthz', forAnyone('Whether the server runs', Health), (c) => c.json({ ok: true }));
  app.get('/readyz', forAnyone('Whether it can take work; 503 if not', Health), (c) =>
    services.checkReady().then(
      () => c.json({ ok: true }),
      () => c.json({ ok: false }, 503),
    ),
  );
  // Not every browser takes `wss:` to be covered by 'self'.
  const connectSrc = ["'self'", ...(site.publicUrl ? [site.publicUrl.replace(/^http/, 'ws')] : [])];
  app.use(
    secureHeaders({ contentSecurityPolicy: { ...POLICY, connectSrc }, strictTransportSecurity: false }),
    async (c, next) => {
      site.check(c.env.incoming.headers);
      await next();
      // Built files carry a hash of their content in their names. One that is missing may be on a newer server.
      const lasts = c.req.path.startsWith('/assets/') && c.res.ok;
      c.res.headers.set('Cache-Control', lasts ? 'max-age=31536000, immutable' : 'no-store');
    },
  );
  app.use('/api/*', async (c, next) => {
    if (routeOf(c).who === 'anyone') return next();
    const { incoming, outgoing } = c.env;
    const ended = new AbortController();
    const closed = new Promise((resolve) => outgoing.on('close', resolve)).then(() => ended.abort());
    let begun = false;
    // A client can draw out an upload or a download, so a revocation ends those. Any other request gets its answer.
    function onRevoked(): void {
      const isTransferring = !incoming.complete || outgoing.headersSent;
      if (!begun || isTransferring) outgoing.destroy();
    }
    const by = await tokens.identify(tokenIn(incoming.headers), { until: ended.signal, onRevoked });
    c.set('person', by);
    const endTurn = await quotaOf(by).takeTurn();
    begun = true;
    try {
      if (outgoing.destroyed) throw new Refusal('disconnected', 'The request was closed while it waited.');
      if (!isOwner(by)) await checkRoute(c, services);
      await next();
    } finally {
      // A download goes on after its handler has returned, and a handler after its client has left.
      void closed.then(endTurn);
    }
  });
  app.use('/api/*', limitBody);

  app.get('/api/status', forViewers('Who you are, and your defaults', ServerStatus), (c) => {
    const { workspace, permissions, model } = services.status();
    const you = c.get('person');
    return c.json<ServerStatus>({
      you,
      workspace: workspaceFor(you, workspace),
      permissions: modeFor(you, permissions),
      model,
    });
  });
  app.get('/api/openapi.json', forViewers('The OpenAPI document', OpenApi), async (c) =>
    c.json((await import('./openapi.ts')).openApiDocument(app.routes)),
  );
  app.get('/api/roles', forOperators("A workspace's roles", RoleList, { query: InWorkspace }), (c) =>
    c.json(services.roles(c.req.query('workspace'))),
  );
  app.get('/api/check-start', CHECK_START, async (c) => {
    const { role = LEADER_ROLE, workflow, ...asked } = parseOrRefuse(StartQuery, c.req.query());
    services.conversations.lookUp(role, await services.terms(asked), workflow);
    return c.json({ ok: true });
  });
  app.get('/api/settings', forOwners('The settings, with secrets hidden', Settings), (c) =>
    c.json(services.settings.describe()),
  );
  app.patch('/api/settings', forOwners('Change the settings', Settings, { body: SettingsPatch }), async (c) =>
    c.json(services.settings.change(parseJson(await c.req.text()))),
  );
  app.route('/api', conversationRoutes(services));
  app.route('/api', startRoute(services));
  app.route('/api', tokenRoutes(tokens, site.publicUrl));
  for (const routes of services.routes) app.route('/api', routes);

  app.get('*', serveStatic({ root: clientFolder }));
  app.all('*', (c) => {
    throw new Refusal('not_found', `There is no ${c.req.method} ${c.req.path}.`);
  });
  app.onError(async (thrown, c) => {
    const error = await describeError(thrown, services);
    return c.json({ error }, HTTP_STATUS[error.code]);
  });
  return app;
}
