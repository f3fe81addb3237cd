import type { HttpBindings } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { stream } from 'hono/streaming';
import { z } from 'zod';
import { ModelConnection } from '../../shared/api.ts';
import { INPUT_LIMITS } from '../../shared/limits.ts';
import { parseOrRefuse, Refusal } from '../../shared/refusal.ts';
import type { Access } from './access.ts';
import { describeError, HTTP_STATUS, parseJson, tooLarge } from './errors.ts';
import type { Services } from './services.ts';

const SearchQuery = z.object({ q: z.string().max(500) });
const ExportQuery = z.object({ format: z.enum(['markdown', 'jsonl']).default('markdown') });
const MEDIA_TYPES = { markdown: 'text/markdown; charset=utf-8', jsonl: 'application/jsonl; charset=utf-8' };

/** Even if model output became markup, it could run no script and load nothing from elsewhere. */
const POLICY = {
  defaultSrc: ["'self'"],
  imgSrc: ["'self'", 'data:'],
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

const connectionIn = async ({ req }: Context): Promise<ModelConnection> =>
  parseOrRefuse(ModelConnection, parseJson(await req.text()));

export function createRoutes(
  services: Services,
  access: Access,
  clientFolder: string,
): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  const small = upTo(INPUT_LIMITS.commandBytes);

  app.get('/healthz', (c) => c.json({ ok: true }));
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

  app.get('/api/status', (c) => c.json(services.status()));
  app.get('/api/roles', (c) => c.json(services.roles(c.req.query('workspace'))));
  app.put('/api/model', small, async (c) => {
    await services.saveModel(await connectionIn(c));
    return c.json(services.status());
  });
  app.post('/api/model/test', small, async (c) => c.json(await services.testModel(await connectionIn(c))));

  app.get('/api/conversations', async (c) => c.json({ conversations: await services.store.list() }));
  app.get('/api/search', async (c) =>
    c.json({ hits: await services.store.search(parseOrRefuse(SearchQuery, c.req.query()).q) }),
  );
  app.get('/api/conversations/:id/export', async (c) => {
    const { format } = parseOrRefuse(ExportQuery, c.req.query());
    const parts = await services.export(c.req.param('id'), format);
    c.header('Content-Type', MEDIA_TYPES[format]);
    return stream(
      c,
      async (body) => {
        for await (const part of parts) if (!body.aborted) await body.write(part);
      },
      // A download that was cut short must not look complete.
      async () => void c.env.outgoing.destroy(),
    );
  });
  app.post('/api/conversations/import', upTo(INPUT_LIMITS.importBytes), async (c) =>
    c.json({ conversation: await services.import(await c.req.text(), c.req.query('workspace')) }),
  );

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
