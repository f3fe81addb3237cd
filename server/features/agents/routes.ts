// An agent's entry for the page's form. Its command line and variables hold secrets as an MCP server's do.
import { Hono } from 'hono';
import { AgentEntry, EntryQuery, LibraryView, SaveAgent } from '../../../shared/api/models.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { bodyOf, forOwners } from '../../platform/route.ts';
import { hide, unhide } from '../mcp/config/credentials.ts';

export function agentRoutes({ models, secrets }: Host): Hono {
  const reading = forOwners("An agent's entry, with its secrets hidden", AgentEntry, { query: EntryQuery });
  const saving = forOwners('Add or replace an agent. A value that was hidden and is unchanged is kept', LibraryView, {
    body: SaveAgent,
  });
  return new Hono()
    .get('/models/agent', reading, (c) => {
      const { name } = parseOrRefuse(EntryQuery, c.req.query());
      const entry = models.agentNamed(name)?.entry;
      if (!entry) throw new Refusal('not_found', `The library has no agent named "${name}".`);
      return c.json({ agent: hide(entry.agent, secrets()), prices: entry.prices });
    })
    .put('/models/agent', saving, async (c) => {
      const { name, agent } = await bodyOf(c, SaveAgent);
      const { command = '', args, env } = unhide(agent, models.agentNamed(name)?.entry.agent ?? {}, secrets());
      return c.json(models.saveAgent(name, { ...agent, command, args, env }));
    });
}
