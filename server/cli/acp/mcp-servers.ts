import type { McpServer } from '@agentclientprotocol/sdk';
import type { LentServers, McpEntry } from '../../../shared/api/mcp.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { fetchJson } from '../fetch-json.ts';

const byName = (pairs: { name: string; value: string }[]): Record<string, string> =>
  Object.fromEntries(pairs.map(({ name, value }) => [name, value]));

function entryOf(server: McpServer): McpEntry {
  if ('command' in server) return { command: server.command, args: server.args, env: byName(server.env) };
  return { url: server.url, headers: byName(server.headers) };
}

export const lentServersOf = (servers: McpServer[]): LentServers => ({
  servers: Object.fromEntries(servers.map((server) => [server.name, entryOf(server)])),
});

/** For each turn, since a server forgets them when the conversation comes to rest. */
export async function lendServers(address: Address, conversation: string, lent: LentServers): Promise<void> {
  if (Object.keys(lent.servers).length === 0) return;
  await fetchJson(address, `/conversations/${conversation}/mcp`, JSON.stringify(lent));
}
