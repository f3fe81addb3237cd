import { type Context, Hono } from 'hono';
import { InWorkspace } from '../../../shared/api/conversations.ts';
import { McpEntry, McpList, type McpServer } from '../../../shared/api/mcp.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { bodyOf, forOwners } from '../../platform/route.ts';
import { hide } from './config/credentials.ts';
import { removeServer, saveServer } from './config/edit.ts';
import { nameTools } from './names.ts';
import type { Registry, View } from './registry.ts';
import { isReadOnly } from './tools.ts';

/** Escapes what could hide a part of a command from whoever is asked to trust it. */
const quote = (word: string): string =>
  /^[\w@%+=:,./${}()-]+$/.test(word)
    ? word
    : JSON.stringify(word).replace(/[\p{Cc}\p{Cf}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);

function whatRuns({ command = '', args = [], env = {}, cwd, url, headers = {} }: McpEntry): string {
  if (url) return [url, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)].map(quote).join(' ');
  const words = [...Object.entries(env).map(([name, value]) => `${name}=${value}`), command, ...args];
  return `${cwd ? `cd ${quote(cwd)} && ` : ''}${words.map(quote).join(' ')}`;
}

function describe(view: View, secrets: readonly string[]): McpList {
  const named = nameTools(view.servers);
  const servers = view.servers.map(({ name, source, file, entry: written, connection, inactive, error }): McpServer => {
    const entry = hide(written, secrets);
    const tools = named
      .filter(({ server }) => connection && server === name)
      .map(({ name, remote }) => ({ name, description: remote.description ?? '', readOnly: isReadOnly(remote) }));
    const state = inactive ?? connection?.state ?? 'idle';
    return { name, source, file, state, error: error ?? connection?.error, runs: whatRuns(entry), entry, tools };
  });
  return { ...view, servers };
}

const WHY_INACTIVE: Partial<Record<McpServer['state'], string>> = {
  'needs-trust': 'It belongs to a workspace that you have not trusted.',
  disabled: 'It is turned off.',
};

export function mcpRoutes(host: Host, registry: Registry): Hono {
  const viewOf = (c: Context): View => registry.viewOf(host.workspaceAt(c.req.query('workspace')));
  const list = (c: Context) => c.json(describe(viewOf(c), host.secrets()));
  const query = InWorkspace;
  const routes = new Hono();

  routes.get('/mcp', forOwners("A workspace's MCP servers", McpList, { query }), list);

  const saving = forOwners("Add or change one in the data folder's mcp.json", McpList, { query, body: McpEntry });
  routes.put('/mcp/:name', saving, async (c) => {
    const entry = await bodyOf(c, McpEntry);
    // Refuses a wrong workspace before anything changes, and gathers the secrets that the page was not shown.
    viewOf(c);
    saveServer(registry.userFile, c.req.param('name'), entry, host.secrets());
    return list(c);
  });

  routes.delete('/mcp/:name', forOwners('Remove one from that file', McpList, { query }), (c) => {
    viewOf(c);
    removeServer(registry.userFile, c.req.param('name'));
    return list(c);
  });

  const connecting = forOwners('Start or restart one, and wait until it connects or fails', McpList, { query });
  routes.post('/mcp/:name/connect', connecting, async (c) => {
    const withName = viewOf(c).servers.filter(({ name }) => name === c.req.param('name'));
    const server = withName.find(({ connection }) => connection) ?? withName[0];
    if (!server) throw new Refusal('not_found', 'There is no such MCP server.');
    const reason = server.inactive && WHY_INACTIVE[server.inactive];
    if (reason) throw new Refusal('conflict', `${server.name} was not started. ${reason}`);
    server.connection?.stop();
    // The list says how it went.
    await server.connection?.connect().catch(() => {});
    return list(c);
  });

  return routes;
}
