import { parseOrRefuse } from '../../shared/refusal.ts';
import type { Agent, OpenCall } from '../../shared/team-state.ts';
import { clip, messageOf } from '../../shared/text.ts';
import type { Tool } from './ports.ts';
import type { Team } from './team.ts';
import { type TeamTool, teamToolsOf } from './team-tools.ts';

export function toolsOf(team: Team, agent: Agent): (Tool | TeamTool)[] {
  const { tools, delegates } = team.historyOf(agent).setup;
  return [...teamToolsOf(agent, delegates.length > 0), ...team.world.tools.filter((tool) => tools.includes(tool.name))];
}

/** The tool that a call names, with its arguments checked, or what the model must do differently. */
export function resolveCall(
  team: Team,
  agent: Agent,
  call: OpenCall,
): { tool: Tool | TeamTool; args: unknown } | string {
  const tools = toolsOf(team, agent);
  const tool = tools.find(({ name }) => name === call.tool);
  if (!tool)
    return `You have no tool named "${clip(call.tool, 100)}". Your tools are: ${tools.map(({ name }) => name).join(', ')}.`;
  try {
    // Models write null for an argument that they mean to leave out.
    const given = Object.entries(JSON.parse(call.arguments)).filter(([, value]) => value !== null);
    return { tool, args: parseOrRefuse(tool.parameters, Object.fromEntries(given)) };
  } catch (error) {
    return `The arguments of ${tool.name} are not valid: ${messageOf(error)}`;
  }
}
