// Gives each agent the tools of the MCP servers that its role grants, and people the servers' prompts.
import type { Feature, Host } from '../../app/feature.ts';
import type { Equipment } from '../../team/ports.ts';
import type { Scope } from '../../team/tool.ts';
import { teamCheckoutOf } from '../../workspace/checkouts/checkout.ts';
import { createCheckouts } from '../../workspace/checkouts/checkouts.ts';
import { type ServerEditor, serverEditor } from './config/edit.ts';
import { grantsTool, mayGrant, type NamedTool, nameTools } from './names.ts';
import { newsOfFiles, newsOfOffer, newsOfState } from './news.ts';
import { promptCommands } from './prompts.ts';
import { createRegistry, type Server, serversOf, type View } from './registry.ts';
import { mcpRoutes } from './routes.ts';
import { areMany, createSearchTools, HOW_TO_SEARCH } from './tools/search.ts';
import { createTools } from './tools/tools.ts';

const grantedOf = (servers: readonly Server[], { setup }: Scope): NamedTool[] =>
  nameTools(servers).filter((tool) => grantsTool(setup.mcp ?? [], tool));

export function createMcp(host: Host): Feature & { secrets(): readonly string[]; editor: ServerEditor } {
  const registry = createRegistry(host);
  const toolFor = createTools(host, registry);
  const searchTools = createSearchTools((scope) =>
    grantedOf(serversOf(registry.viewOf(scope.project, scope.conversation), scope.role), scope),
  );

  async function equipFrom(view: View, scope: Scope): Promise<Partial<Equipment>> {
    const servers = serversOf(view, scope.role);
    const wanted = servers.filter(({ name }) => mayGrant(scope.setup.mcp ?? [], name));
    const checkout = teamCheckoutOf(scope.conversation, scope.project);
    // A server may be one of the project's dependencies.
    if (checkout && wanted.some(({ connection }) => connection && !connection.offer))
      await host.use(createCheckouts).complete(checkout);
    await Promise.all(wanted.map(({ connection }) => connection?.discover()));
    const granted = grantedOf(servers, scope);
    const areHidden = areMany(granted);
    const newsOf = (server: Server): [string, string][] => {
      const own = granted.filter((tool) => tool.server === server.name);
      return [
        [`mcp:${server.name}`, newsOfState(server)],
        [`mcp-offer:${server.name}`, newsOfOffer(server, own, areHidden)],
      ];
    };
    return {
      tools: [...(areHidden ? searchTools : []), ...granted.map((tool) => toolFor(tool, areHidden))],
      news: {
        mcp: newsOfFiles(servers, view.refused),
        'mcp-search': areHidden ? HOW_TO_SEARCH : '',
        ...Object.fromEntries(wanted.filter(({ connection, error }) => connection ?? error).flatMap(newsOf)),
      },
    };
  }

  return {
    equip(scope) {
      // Even for a role with no grant, since this finds the secrets that its other tools must not show.
      const view = registry.viewOf(scope.project, scope.conversation);
      const isEmpty = view.servers.length + view.refused.length === 0;
      return isEmpty || !view.enabled || !scope.setup.mcp?.length ? {} : equipFrom(view, scope);
    },
    slashCommands: (workspace) => promptCommands(serversOf(registry.viewOf(workspace)), host.secrets),
    setUp: async (workspace) => (await import('./set-up.ts')).setUpOf(host, registry.viewOf(workspace)),
    routes: mcpRoutes(host, registry),
    editor: serverEditor(registry.userFile, host.secrets),
    secrets: registry.secrets,
    release: registry.release,
    close: async () => registry.close(),
  };
}
