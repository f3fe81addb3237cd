import type { HttpBindings } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { INPUT_LIMITS } from '../../shared/limits.ts';
import { OWNER } from '../../shared/people.ts';
import { parseJson, Refusal } from '../../shared/refusal.ts';
import type { Access } from './access.ts';
import { conversationRoutes } from './conversation-routes.ts';
import { describeError, HTTP_STATUS, tooLarge } from './errors.ts';
import type { Services } from './services.ts';

/** Even if model output became markup, it could run no script and load nothing from elsewhere. */
const POLICY = {
  defaultSrc: ["'self'"],
  imgSrc: ["'self'", 'data:', 'blob:'],
  styleSrc: ["'self'", "'unsafe-inline'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

const upTo = (maxSize: number) =>
  bodyLimit({
    maxSize,
    onError: () => {
      throw tooLarge('The request', maxSize);
    },
  });

export function createRoutes(
  services: Services,
  access: Access,
  clientFolder: string,
): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  const small = upTo(INPUT_LIMITS.commandBytes);
  const large = upTo(INPUT_LIMITS.importBytes);

  app.get('/healthz', (c) => c.json({ ok: true }));
  app.get('/readyz', (c) =>
    services.checkReady().then(
      () => c.json({ ok: true }),
      () => c.json({ ok: false }, 503),
    ),
  );
  app.use(secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false }), (c, next) => {
    access.checkSite(c.env.incoming.headers);
    // Built files carry a hash of their content in their names.
    c.header('Cache-Control', c.req.path.startsWith('/assets/') ? 'max-age=31536000, immutable' : 'no-store');
    return next();
  });
  app.use('/api/*', (c, next) => {
    access.checkToken(c.env.incoming.headers);
    return next();
  });

  app.use('/api/*', (c, next) => (/\/(import|attachments|knowledge)$/.test(c.req.path) ? large : small)(c, next));

  app.get('/api/status', (c) => c.json({ ...services.status(), you: OWNER }));
  app.get('/api/roles', (c) => c.json(services.roles(c.req.query('workspace'))));
  app.get('/api/settings', (c) => c.json(services.settings.describe()));
  app.patch('/api/settings', async (c) => c.json(services.settings.change(parseJson(await c.req.text()))));
  app.route('/api', conversationRoutes(services));
  for (const routes of services.routes) app.route('/api', routes);

  app.get('*', serveStatic({ root: clientFolder }));
  app.all('*', (c) => {
    throw new Refusal('not_found', `There is no ${c.req.method} ${c.req.path}.`);
  });
  app.onError((thrown, c) => {
    const error = describeError(thrown, services.redact);
    return c.json({ error }, HTTP_STATUS[error.code]);
  });
  return app;
}
