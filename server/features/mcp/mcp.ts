// Gives each agent the tools of the MCP servers that its role grants.
import type { Feature, Host } from '../../app/feature.ts';
import type { Equipment } from '../../team/ports.ts';
import { type ServerEditor, serverEditor } from './config/edit.ts';
import { grantsTool, mayGrant, nameTools } from './names.ts';
import { createRegistry, type Server, type View } from './registry.ts';
import { mcpRoutes } from './routes.ts';
import { createTools } from './tools.ts';

/** Providers take 128 tools, and Muster has its own. */
const MAX_TOOLS = 100;

/** Tells an agent that a server's tools are missing, or have now arrived. */
function newsOf({ name, connection, error }: Server): string {
  if (connection?.tools) return connection.wasMissed ? `The MCP server ${name} is ready, and you have its tools.` : '';
  const fault = error ?? connection?.error;
  if (fault) return `The MCP server ${name} cannot be used, so you lack its tools. The cause: ${fault}`;
  return connection ? `The MCP server ${name} is still starting, so you lack its tools for now.` : '';
}

function newsOfFiles({ servers, refused }: View): string {
  const notes = [
    servers.some(({ inactive }) => inactive === 'needs-trust') &&
      "This workspace's own MCP servers stay off until the user trusts it, in Muster's settings.",
    refused.length > 0 &&
      "Some MCP servers are missing because of a fault in their file, which Muster's settings show.",
  ];
  return notes.filter(Boolean).join(' ');
}

export function createMcp(host: Host): Feature & { secrets(): readonly string[]; editor: ServerEditor } {
  const registry = createRegistry(host);
  const toolFor = createTools(host, registry);

  async function equipFrom(view: View, patterns: readonly string[]): Promise<Partial<Equipment>> {
    const wanted = view.servers.filter(({ name }) => mayGrant(patterns, name));
    await Promise.all(wanted.map(({ connection }) => connection?.discover()));
    const granted = nameTools(view.servers).filter((tool) => grantsTool(patterns, tool));
    const cut = `You have only the first ${MAX_TOOLS} of ${granted.length} MCP tools, since models take no more.`;
    return {
      tools: granted.slice(0, MAX_TOOLS).map(toolFor),
      news: {
        mcp: newsOfFiles(view),
        'mcp-limit': granted.length > MAX_TOOLS ? cut : '',
        ...Object.fromEntries(wanted.filter(newsOf).map((server) => [`mcp:${server.name}`, newsOf(server)])),
      },
    };
  }

  return {
    equip({ project, setup: { mcp: patterns = [] } }) {
      // Even for a role with no grant, since this finds the secrets that its other tools must not show.
      const view = registry.viewOf(project);
      const isEmpty = view.servers.length + view.refused.length === 0;
      return isEmpty || !view.enabled || patterns.length === 0 ? {} : equipFrom(view, patterns);
    },
    routes: mcpRoutes(host, registry),
    editor: serverEditor(registry.userFile, host.secrets),
    secrets: registry.secrets,
    close: async () => registry.close(),
  };
}
