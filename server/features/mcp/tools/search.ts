// Past a few MCP tools, an agent is sent these two in their place. They read the same whatever the servers offer.
import { z } from 'zod';
import { oncePer } from '../../../../shared/util/once.ts';
import { clip } from '../../../../shared/util/text.ts';
import { createSearch } from '../../../library/search.ts';
import type { Scope, Tool } from '../../../team/tool.ts';
import type { RemoteTool } from '../connection/offer.ts';
import type { NamedTool } from '../names.ts';

/** Up to these, sending every tool costs less than the round that a search takes. */
const MAX_LISTED_TOOLS = 20;
const MAX_LISTED_LENGTH = 10_000;
const MAX_FOUND = 5;
const MAX_ALSO_FOUND = 40;

const SEARCH = 'search_mcp_tools';
const CALL = 'call_mcp_tool';
export const HOW_TO_SEARCH = `Your MCP tools are not among those listed. Get a tool's description and arguments with ${SEARCH}, and then use it with ${CALL}.`;

const lengthOf = oncePer((remote: RemoteTool) => JSON.stringify(remote).length);

export const areMany = (tools: readonly NamedTool[]): boolean =>
  tools.length > MAX_LISTED_TOOLS || tools.reduce((sum, { remote }) => sum + lengthOf(remote), 0) > MAX_LISTED_LENGTH;

/** Adds the words of a name such as `listOpenIssues`. */
const withParts = (text: string): string => `${text} ${text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')}`;

/** The best first. Among equals, a shorter name comes first. */
function ranked(tools: readonly NamedTool[], query: string): NamedTool[] {
  const described = tools
    .toSorted((a, b) => a.fullName.length - b.fullName.length)
    .map((tool) => {
      const { name, description = '', inputSchema } = tool.remote;
      const fields = Object.keys(Object(inputSchema.properties)).join(' ');
      return { tool, name: withParts(`${tool.server} ${name}`), description: `${description} ${withParts(fields)}` };
    });
  return createSearch(described)(withParts(query), Infinity).map(({ tool }) => tool);
}

const namesOf = (tools: readonly NamedTool[], most: number): string =>
  tools
    .slice(0, most)
    .map(({ name }) => name)
    .join(', ');

function describe({ name, remote: { description = '', inputSchema } }: NamedTool): string {
  const { $schema: _, ...schema } = inputSchema;
  return `## ${name}\n${description}\nArguments: ${JSON.stringify(schema)}`;
}

function search(tools: readonly NamedTool[], query: string): string {
  const asked = query.split(/[\s,]+/).filter(Boolean);
  const named = asked.map((word) => tools.filter(({ name, remote }) => word === name || word === remote.name));
  if (named.every((matches) => matches.length > 0)) return [...new Set(named.flat())].map(describe).join('\n\n');
  const found = ranked(tools, query);
  if (found.length === 0) return 'No tool matches. Try other words, or the name of a server.';
  const others = namesOf(found.slice(MAX_FOUND), MAX_ALSO_FOUND);
  return [...found.slice(0, MAX_FOUND).map(describe), ...(others ? [`Weaker matches: ${others}`] : [])].join('\n\n');
}

const Search = z.object({
  query: z.string().trim().min(1).describe('What you want to do in a few words, or tools’ names.'),
});
const Call = z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()).optional() });

/** `toolsFor` gives the MCP tools that an agent has now. */
export function createSearchTools(toolsFor: (scope: Scope) => NamedTool[]): Tool[] {
  const searchTool: Tool<z.infer<typeof Search>> = {
    name: SEARCH,
    description: 'Find tools of the connected MCP servers, with their descriptions and arguments.',
    parameters: Search,
    access: 'read',
    prepare: ({ query }, scope) => ({ run: async () => search(toolsFor(scope), query) }),
  };
  const callTool: Tool<z.infer<typeof Call>> = {
    name: CALL,
    description: `Call an MCP tool by its full name, with the arguments that ${SEARCH} shows for it.`,
    parameters: Call,
    access: 'read',
    forwards: true,
    prepare({ name }, scope) {
      const tools = toolsFor(scope);
      if (tools.some((tool) => tool.name === name)) throw new Error(`You will have ${name} from your next turn on.`);
      const closest = namesOf(ranked(tools, name), MAX_FOUND);
      const advice = closest ? `The closest are: ${closest}.` : `Find one with ${SEARCH}.`;
      throw new Error(`You have no MCP tool named "${clip(name, 100)}". ${advice}`);
    },
  };
  return [searchTool, callTool];
}
