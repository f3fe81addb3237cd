import { isDeepStrictEqual } from 'node:util';
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { stream } from 'hono/streaming';
import { z } from 'zod';
import {
  AgentContext,
  ContextQuery,
  ExportQuery,
  InWorkspace,
  Listing,
  SearchHit,
  SearchQuery,
} from '../../../shared/api/conversations.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { isCreatorOrOwner, isOwner, whyNotAttend, whyNotGoTo, withheldFrom } from '../../../shared/protocol/rights.ts';
import { shownTo } from '../../../shared/protocol/withheld.ts';
import { forOwners, forViewers } from '../../platform/route.ts';
import { withoutMemory } from '../../team/context/without-memory.ts';
import { readingAs, readPages } from '../../team/journal/replay.ts';
import { withoutEnvelopes } from '../../team/mail/envelope.ts';
import { readExport, writeJsonLines } from '../archive/jsonl.ts';
import { writeMarkdown } from '../archive/markdown.ts';
import { findVisible, refuseIf } from '../people/command-rights.ts';
import { visibleTo } from '../people/list-view.ts';
import type { Services } from '../services.ts';

const MEDIA_TYPES = { markdown: 'text/markdown; charset=utf-8', jsonl: 'application/jsonl; charset=utf-8' };
const Listings = z.object({ conversations: z.array(Listing) });
const Hits = z.object({ hits: z.array(SearchHit) });
const Imported = z.object({ conversation: z.string() });

export function conversationRoutes(services: Services): Hono<{ Bindings: HttpBindings }> {
  const { conversations, service, store, terms, redact } = services;
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.get('/conversations', forViewers('Those that you see, the most recently active first', Listings), async (c) =>
    c.json({ conversations: await visibleTo(c.get('person'), store) }),
  );
  app.get(
    '/search',
    forViewers('The newest 50 texts that hold every word', Hits, { query: SearchQuery }),
    async (c) => {
      const { q } = parseOrRefuse(SearchQuery, c.req.query());
      const by = c.get('person');
      if (isOwner(by)) return c.json({ hits: await store.search(q) });
      const visible = await visibleTo(by, store);
      const withheld = Object.fromEntries(visible.map((listing) => [listing.id, withheldFrom(by, listing)]));
      return c.json({ hits: await store.search(q, Object.keys(withheld), withheld) });
    },
  );

  const contextRoute = forViewers("What an agent's model was last sent", AgentContext, { query: ContextQuery });
  app.get('/conversations/:id/context', contextRoute, async (c) => {
    const { agent, seq } = parseOrRefuse(ContextQuery, c.req.query());
    const id = c.req.param('id');
    const by = c.get('person');
    const listing = await findVisible(store, by, id);
    if (seq !== undefined) refuseIf(whyNotGoTo(by, listing, seq));
    const whole = await service.contextOf(id, agent, seq);
    const context = isCreatorOrOwner(by, listing) ? whole : { ...whole, messages: withoutMemory(whole.messages) };
    if (!whyNotAttend(by, listing)) return c.json<object>(context);
    if (context.tools.some(({ name }) => name === 'verdict'))
      refuseIf("A reviewer's context holds files of the workspace, so only those who work there can see it.");
    const messages = context.messages.map((message) => ({ ...message, text: withoutEnvelopes(message.text, 'git') }));
    return c.json<object>({ ...context, messages });
  });

  // Straight from the store, so that a conversation that cannot be loaded can still be taken out.
  const exportRoute = forViewers('The whole conversation', ['text/markdown', 'application/jsonl'], {
    query: ExportQuery,
  });
  app.get('/conversations/:id/export', exportRoute, async (c) => {
    const { format } = parseOrRefuse(ExportQuery, c.req.query());
    const id = c.req.param('id');
    const by = c.get('person');
    const listing = await findVisible(store, by, id);
    const pages = readPages(readingAs(shownTo(by, listing), store), id);
    const parts = format === 'jsonl' ? writeJsonLines(pages) : writeMarkdown(listing.title, pages);
    c.header('Content-Type', MEDIA_TYPES[format]);
    return stream(
      c,
      async (body) => {
        for await (const part of parts) {
          if (body.aborted) return;
          // A slow reader would otherwise get what was said after it was unshared, what has been rewound, or half of what
          // was deleted.
          const now = await findVisible(store, by, id);
          if (!isDeepStrictEqual(withheldFrom(by, now), withheldFrom(by, listing)))
            throw new Refusal('conflict', 'The conversation was rewound during the export.');
          await body.write(part);
        }
      },
      // A download that was cut short must not look complete.
      async () => void c.env.outgoing.destroy(),
    );
  });

  const importRoute = forOwners('Store an export as a new conversation', Imported, {
    query: InWorkspace,
    body: 'application/jsonl',
    maxBytes: INPUT_LIMITS.importBytes,
  });
  app.post('/conversations/import', importRoute, async (c) => {
    const entries = await readExport(c.req.raw.body, redact);
    // A file must not choose which folder its team works in, how freely, or on what budget.
    const demo = entries.some(({ event }) => event.type === 'conversation.created' && event.demo);
    const own = { ...(await terms({ workspace: c.req.query('workspace'), demo })), creator: c.get('person').name };
    return c.json({ conversation: await conversations.copy(entries, own, 'This conversation was imported.') });
  });
  return app;
}
