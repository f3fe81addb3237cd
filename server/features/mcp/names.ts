// What a server's tools are called, and which of them a role's patterns grant.
import { createHash } from 'node:crypto';
import { matchesName } from '../../workspace/permissions/patterns.ts';
import type { RemoteTool } from './connection/offer.ts';
import type { Server } from './registry.ts';
import { RESOURCE_TOOLS } from './tools/resources.ts';

const MAX_NAME_LENGTH = 64;

export interface NamedTool {
  /** What models call it. */
  name: string;
  /** What it is called before any shortening, as rules and hooks write it. */
  fullName: string;
  /** Another tool has the same full name. */
  hasNamesake: boolean;
  server: string;
  remote: RemoteTool;
}

const plain = (name: string): string => name.replace(/[^\w-]/gu, '_');

function toolsOf({ connection, entry: { includeTools = [], excludeTools = [] } }: Server): RemoteTool[] {
  const { tools = [], hasResources } = connection?.offer ?? {};
  // A server's own tool replaces one of ours with its name.
  const unique = new Map([...(hasResources ? RESOURCE_TOOLS : []), ...tools].map((tool) => [tool.name, tool]));
  const isIn = (patterns: string[], name: string) => patterns.some((pattern) => matchesName(pattern, name));
  return [...unique.values()].filter(
    ({ name }) => (includeTools.length === 0 || isIn(includeTools, name)) && !isIn(excludeTools, name),
  );
}

/** Tools that would share a name each get a hash suffix, so that an approval given to one never passes to another. */
export function nameTools(servers: readonly Server[]): NamedTool[] {
  const all = servers.flatMap((server) =>
    toolsOf(server).map((remote) => ({
      fullName: plain(`mcp__${server.name}__${remote.name}`),
      server: server.name,
      remote,
    })),
  );
  const uses = new Map<string, number>();
  for (const { fullName } of all) uses.set(fullName, (uses.get(fullName) ?? 0) + 1);
  return all.map((tool) => {
    const { fullName, server, remote } = tool;
    const hasNamesake = uses.get(fullName) !== 1;
    if (fullName.length <= MAX_NAME_LENGTH && !hasNamesake) return { ...tool, name: fullName, hasNamesake };
    const mark = createHash('sha256').update(`${server}\0${remote.name}`).digest('hex').slice(0, 8);
    const short = `mcp__${plain(server).slice(0, 20)}__${plain(remote.name)}`.slice(0, MAX_NAME_LENGTH - 9);
    return { ...tool, name: `${short}_${mark}`, hasNamesake };
  });
}

/** The ways in which roles write the start of a server's tools. */
const prefixesOf = (server: string): string[] =>
  [`mcp__${server}__`, `mcp__${plain(server)}__`, `mcp_${plain(server)}_`].map((prefix) => prefix.toLowerCase());

function lastMatchGrants(patterns: readonly string[], matches: (pattern: string, denies: boolean) => boolean): boolean {
  const last = patterns.findLast((one) => matches(one.replace(/^!/, '').toLowerCase(), one.startsWith('!')));
  return last?.startsWith('!') === false;
}

type Granted = Pick<NamedTool, 'name' | 'server' | 'remote'>;

export function grantsTool(patterns: readonly string[], { name, server, remote }: Granted): boolean {
  const spellings = [name, ...prefixesOf(server).map((prefix) => prefix + remote.name)];
  return lastMatchGrants(patterns, (pattern) => spellings.some((one) => matchesName(pattern, one.toLowerCase())));
}

/** Whether any tool of a server could be granted, judged before its tools are known. */
export const mayGrant = (patterns: readonly string[], server: string): boolean =>
  lastMatchGrants(patterns, (pattern, denies) =>
    prefixesOf(server).some((prefix) => {
      if (denies) return pattern.endsWith('*') && matchesName(pattern, prefix);
      return pattern.startsWith(prefix) || prefix.startsWith(pattern.split('*')[0] ?? '');
    }),
  );
