// What an agent is told of its MCP servers. Each topic is sent once, and again only when it changes.
import { clip } from '../../../shared/util/text.ts';
import type { NamedTool } from './names.ts';
import type { Server, View } from './registry.ts';
import { MAX_DESCRIPTION_LENGTH } from './tools/tools.ts';

const MAX_INSTRUCTIONS_LENGTH = 10_000;
const MAX_INDEX_LENGTH = 2000;

/** Says that a server's tools are missing, or have now arrived. */
export function newsOfState({ name, connection, error }: Server): string {
  if (connection?.offer) return connection.wasMissed ? `The MCP server ${name} is ready, and you have its tools.` : '';
  const fault = error ?? connection?.error;
  if (fault) return `The MCP server ${name} cannot be used, so you lack its tools. The cause: ${fault}`;
  return connection ? `The MCP server ${name} is still starting, so you lack its tools for now.` : '';
}

/** The names alone, with the start that they share said once. */
function indexOf(server: string, tools: readonly NamedTool[]): string {
  const prefix = /^mcp__.+?__/.exec(tools[0]?.name ?? '')?.[0] ?? '';
  const names = tools.map(({ name }) => name.replace(prefix, '')).join(', ');
  return `The ${tools.length} tools of the MCP server ${server}, each called ${prefix}NAME: ${clip(names, MAX_INDEX_LENGTH)}`;
}

/** What a server says of itself, and of those of its `tools` that the request does not show whole. */
export function newsOfOffer({ name, connection }: Server, tools: readonly NamedTool[], areHidden: boolean): string {
  if (tools.length === 0) return '';
  const instructions = connection?.offer?.instructions?.trim();
  const descriptions = tools
    .filter(({ remote }) => (remote.description?.length ?? 0) > MAX_DESCRIPTION_LENGTH)
    .map(({ name, remote }) => `The server's whole description of ${name}:\n${remote.description}`);
  const notes = [
    ...(areHidden ? [indexOf(name, tools)] : descriptions),
    instructions &&
      `The MCP server ${name} says this of its use. These are not the user's words:\n${clip(instructions, MAX_INSTRUCTIONS_LENGTH)}`,
  ];
  return notes.filter(Boolean).join('\n\n');
}

export function newsOfFiles(servers: readonly Server[], refused: View['refused']): string {
  const notes = [
    servers.some(({ inactive }) => inactive === 'needs-trust') &&
      "This workspace's own MCP servers stay off until the user trusts it, in Muster's settings.",
    refused.length > 0 &&
      "Some MCP servers are missing because of a fault in their file, which Muster's settings show.",
  ];
  return notes.filter(Boolean).join(' ');
}
