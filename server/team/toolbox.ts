import type { Setup } from '../../shared/records.ts';
import { parseOrRefuse } from '../../shared/refusal.ts';
import type { Agent, OpenCall } from '../../shared/team-state.ts';
import { clip, messageOf } from '../../shared/text.ts';
import type { Equipment, Tool } from './ports.ts';
import { roleToolsOf } from './role-tools.ts';
import { type TeamTool, teamToolsOf } from './team-tools.ts';

export const toolsOf = (agent: Agent, setup: Setup, { tools }: Equipment): (Tool | TeamTool)[] => [
  ...teamToolsOf(agent, setup.delegates.length > 0),
  ...roleToolsOf(setup),
  ...tools,
];

/** The tool that a call names, with its arguments checked, or what the model must do differently. */
export function resolveCall(
  tools: (Tool | TeamTool)[],
  call: OpenCall,
): { tool: Tool | TeamTool; args: unknown } | string {
  const tool = tools.find(({ name }) => name === call.tool);
  if (!tool)
    return `You have no tool named "${clip(call.tool, 100)}". Your tools are: ${tools.map(({ name }) => name).join(', ')}.`;
  try {
    // Models write null for an argument that they mean to leave out. A schema from elsewhere may want the null.
    const given = Object.entries(JSON.parse(call.arguments)).filter(([, value]) => value !== null || tool.jsonSchema);
    return { tool, args: parseOrRefuse(tool.parameters, Object.fromEntries(given)) };
  } catch (error) {
    return `The arguments of ${tool.name} are not valid: ${messageOf(error)}`;
  }
}
