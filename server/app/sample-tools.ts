import { LEADER, WORK_TOOLS } from '../../shared/protocol/names.ts';
import { createCommands } from '../features/commands/commands.ts';
import { createFiles } from '../features/files/files.ts';
import { createMcp } from '../features/mcp/mcp.ts';
import { createWeb } from '../features/web/web.ts';
import { teamToolsOf } from '../team/calls/team-tools.ts';
import type { Scope, ToolSpec } from '../team/tool.ts';
import type { Host } from './feature.ts';

/** The tools that a model is tested with: a leader's, and those for files, commands, the web and MCP servers. */
export async function sampleTools(host: Host): Promise<ToolSpec[]> {
  const workspace = host.workspaceAt();
  const scope: Scope = {
    conversation: 'model-test',
    agent: LEADER,
    role: '',
    setup: { prompt: '', tools: [...WORK_TOOLS], mcp: ['mcp__*'], delegates: [], allowance: {} },
    project: workspace,
    workspace,
    ownsCheckout: false,
    permissions: 'readonly',
    skills: [],
    activated: [],
    occasion: '',
  };
  const features = [createFiles, createCommands, createWeb, createMcp].map((create) => host.use(create));
  const additions = await Promise.all(features.map((feature) => feature.equip?.(scope)));
  return [
    ...teamToolsOf({ name: LEADER }, true),
    ...additions.flatMap((addition) => addition?.tools ?? []).filter(({ hidden }) => !hidden),
  ];
}
