import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { stream } from 'hono/streaming';
import { ContextQuery, ExportQuery, SearchQuery } from '../../shared/api.ts';
import { parseOrRefuse } from '../../shared/refusal.ts';
import { isOwner } from '../../shared/rights.ts';
import { readJsonLines, writeJsonLines } from '../archive/jsonl.ts';
import { writeMarkdown } from '../archive/markdown.ts';
import { findVisible } from '../people/command-rights.ts';
import { visibleTo } from '../people/list-view.ts';
import { readPages } from '../team/replay.ts';
import type { Services } from './services.ts';

const MEDIA_TYPES = { markdown: 'text/markdown; charset=utf-8', jsonl: 'application/jsonl; charset=utf-8' };

export function conversationRoutes({
  conversations,
  desk,
  store,
  terms,
  redact,
}: Services): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.get('/conversations', async (c) => c.json({ conversations: await visibleTo(c.get('person'), store) }));
  app.get('/search', async (c) => {
    const { q } = parseOrRefuse(SearchQuery, c.req.query());
    const by = c.get('person');
    const among = isOwner(by) ? undefined : (await visibleTo(by, store)).map(({ id }) => id);
    return c.json({ hits: await store.search(q, among) });
  });

  app.get('/conversations/:id/context', async (c) => {
    const { agent, seq } = parseOrRefuse(ContextQuery, c.req.query());
    return c.json<object>(await desk.contextOf(c.req.param('id'), agent, seq));
  });

  // Straight from the store, so that a conversation that cannot be loaded can still be taken out.
  app.get('/conversations/:id/export', async (c) => {
    const { format } = parseOrRefuse(ExportQuery, c.req.query());
    const id = c.req.param('id');
    const by = c.get('person');
    const listing = await findVisible(store, by, id);
    const parts =
      format === 'jsonl' ? writeJsonLines(readPages(store, id)) : writeMarkdown(listing.title, readPages(store, id));
    c.header('Content-Type', MEDIA_TYPES[format]);
    return stream(
      c,
      async (body) => {
        for await (const part of parts) {
          if (body.aborted) return;
          // A slow reader would otherwise get what was said after it was unshared, or half of what was deleted.
          await findVisible(store, by, id);
          await body.write(part);
        }
      },
      // A download that was cut short must not look complete.
      async () => void c.env.outgoing.destroy(),
    );
  });

  app.post('/conversations/import', async (c) => {
    const entries = await readJsonLines(redact(await c.req.text()));
    // A file must not choose which folder its team works in, how freely, or on what budget.
    const demo = entries.some(({ event }) => event.type === 'conversation.created' && event.demo);
    const own = { ...(await terms({ workspace: c.req.query('workspace'), demo })), creator: c.get('person').name };
    return c.json({ conversation: await conversations.copy(entries, own, 'This conversation was imported.') });
  });
  return app;
}
