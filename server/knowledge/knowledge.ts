// Documents that only one role can search, and their routes in shared/api-studio.ts.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { DocumentQuery, KNOWLEDGE_LIMITS } from '../../shared/api-studio.ts';
import { parseOrRefuse, Refusal } from '../../shared/refusal.ts';
import type { Feature, Host } from '../feature.ts';
import type { Tool } from '../team/ports.ts';
import { neighboursIn } from '../workspace/neighbours.ts';
import { extractText } from './extract.ts';
import { inIndex } from './index-thread.ts';

const withinLimit = bodyLimit({
  maxSize: KNOWLEDGE_LIMITS.fileBytes,
  onError: () => {
    throw new Refusal('too_large', `A document can have ${KNOWLEDGE_LIMITS.fileBytes / 2 ** 20} MB at most.`);
  },
});

const nameIn = (c: Context): string => parseOrRefuse(DocumentQuery, c.req.query()).name;

export function createKnowledge(
  host: Host,
  _catalog?: unknown,
): Feature & { migrate(): Promise<void>; forget(role: string): Promise<void> } {
  const folder = join(host.dataFolder, 'knowledge');
  const pathOf = (role: string): string =>
    join(folder, `${createHash('sha256').update(role.normalize().toLowerCase()).digest('hex').slice(0, 32)}.db`);
  const neighbours = neighboursIn(host.dataFolder);

  /** One at a time on all servers, which bounds memory and keeps an upload from outliving its role's deletion. */
  const change = (work: () => Promise<void>): Promise<void> => neighbours.alone('knowledge', work);

  async function add(path: string, name: string, bytes: Buffer): Promise<void> {
    const others = (await inIndex('list', path)).filter((document) => document.name !== name);
    if (others.length >= KNOWLEDGE_LIMITS.documents)
      throw new Refusal('too_large', `A role can have ${KNOWLEDGE_LIMITS.documents} documents at most.`);
    const text = await extractText(name, bytes);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    await inIndex('add', path, name, bytes.length, text);
  }

  async function remove(path: string, name: string): Promise<void> {
    const isThere = (await inIndex('list', path)).some((document) => document.name === name);
    if (!isThere) throw new Refusal('not_found', `This role has no document named ${name}.`);
    await inIndex('remove', path, name);
  }

  const search: Tool<{ query: string }> = {
    name: 'search_knowledge',
    description: "Search your role's own documents by keywords. Cite the sources.",
    parameters: z.object({ query: z.string().max(2000) }),
    access: 'read',
    action: () => undefined,
    async run({ query }, { role }) {
      const hits = await inIndex('search', pathOf(role), query);
      const passages = hits.map(({ name, place, text }) => `[${name}, ${place}]\n${text}`);
      return passages.join('\n\n') || 'No passage has these words. Try others.';
    },
  };

  const list = async (c: Context) => c.json(await inIndex('list', pathOf(c.req.param('role') ?? '')));
  const routes = new Hono()
    .get('/roles/:role/knowledge', list)
    .post('/roles/:role/knowledge', withinLimit, async (c) => {
      const [name, bytes] = [nameIn(c), Buffer.from(await c.req.arrayBuffer())];
      await change(() => add(pathOf(c.req.param('role')), name, bytes));
      return list(c);
    })
    .delete('/roles/:role/knowledge', async (c) => {
      await change(() => remove(pathOf(c.req.param('role')), nameIn(c)));
      return list(c);
    });

  return {
    routes,
    migrate: async () => {},
    // A role's database exists only while it has documents.
    equip: ({ role, setup }) => (!setup.untrusted && existsSync(pathOf(role)) ? { tools: [search] } : {}),
    forget: (role) => change(async () => (existsSync(pathOf(role)) ? inIndex('erase', pathOf(role)) : undefined)),
  };
}
