// What the report of a workspace's set-up says about MCP. No server is started.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import type { McpServer } from '../../../shared/api/mcp.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import { openLibrary } from '../../library/library.ts';
import { openClaudeSettings } from '../../library/set-up/claude-settings.ts';
import { describe } from './describe.ts';
import type { View } from './registry.ts';

const kind = 'mcp';

function itemOf({ name, role, file, state, error, runs }: McpServer): SetUpItem[] {
  const item = { kind, name: role ? `${name}, for the role ${role}` : name, file, detail: runs } as const;
  if (state === 'disabled' || state === 'shadowed') return [];
  if (state === 'needs-trust') return [{ ...item, state }];
  return [error ? { ...item, state: 'broken', cause: error } : { ...item, state: 'in-effect' }];
}

/** Servers that a role names, and no file declares. */
export const unknownToRoles = (host: Host, { workspace, servers }: View): SetUpItem[] =>
  host
    .use(openLibrary)
    .catalog.loaded(workspace)
    .flatMap(({ file, role }) =>
      (role.mcpServers ?? [])
        .filter((item) => typeof item === 'string')
        .filter((name) => !servers.some((server) => !server.role && server.name === name))
        .map((name) => ({ kind, name, file, state: 'broken', cause: 'No MCP server has this name.' })),
    );

/** Claude Code's settings about MCP, other than the list of servers that are turned off. */
const otherSettings = (host: Host, { workspace }: View): SetUpItem[] =>
  host
    .use(openClaudeSettings)(workspace)
    .flatMap(({ file, values }) =>
      Object.keys(values)
        .filter((name) => /mcp/i.test(name) && name !== 'disabledMcpjsonServers')
        .map((name) => {
          const cause = 'Servers are declared in mcp.json files, and a workspace’s run once you trust it.';
          return { kind: 'setting', name, file, state: 'unsupported', cause };
        }),
    );

/** `claude mcp add` writes to a file that Claude Code also keeps its own state in. */
function onlyInClaude(host: Host, { workspace, servers }: View): SetUpItem[] {
  const file = join(homedir(), '.claude.json');
  const state = unlessFails(() => JSON.parse(readFileSync(file, 'utf8')));
  const cause = `Muster does not read this file. Copy the server’s entry to ${join(host.dataFolder, 'mcp.json')}.`;
  return Object.keys({ ...state?.mcpServers, ...state?.projects?.[workspace]?.mcpServers })
    .filter((name) => !servers.some((server) => server.name === name))
    .map((name) => ({ kind, name, file, state: 'unsupported', cause }));
}

export const setUpOf = (host: Host, view: View): SetUpItem[] => [
  ...describe(view, host.secrets()).servers.flatMap(itemOf),
  ...view.refused.map(
    ({ file, name = 'MCP servers', reason }): SetUpItem => ({ kind, name, file, state: 'broken', cause: reason }),
  ),
  ...[unknownToRoles, otherSettings, onlyInClaude].flatMap((find) => find(host, view)),
];
