import type { Setup } from '../../../shared/protocol/records.ts';
import { parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import type { Agent, OpenCall, TeamState } from '../../../shared/state/team-state.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import { verdictTool } from '../decisions/verdict-tool.ts';
import type { Equipment } from '../ports.ts';
import { activeRun } from '../process/workflow.ts';
import { reportStage, startWorkflowTool } from '../process/workflow-tools.ts';
import type { Tool } from '../tool.ts';
import { roleToolsOf } from './role-tools.ts';
import type { TeamTool } from './team-tool.ts';
import { teamToolsOf } from './team-tools.ts';

export function toolsOf(state: TeamState, agent: Agent, setup: Setup, { tools }: Equipment): (Tool | TeamTool)[] {
  if (agent.reviews) return [verdictTool, ...tools.filter(({ name }) => setup.tools.includes(name))];
  const workflowTools = agent.parent ? [] : [activeRun({ state }) ? reportStage : startWorkflowTool];
  return [...teamToolsOf(agent, setup.delegates.length > 0), ...roleToolsOf(setup), ...tools, ...workflowTools];
}

/** The tool that a call names, with its arguments checked, or what the model must do differently. */
export function resolveCall(
  tools: (Tool | TeamTool)[],
  call: OpenCall,
): { tool: Tool | TeamTool; args: unknown } | string {
  const tool = tools.find(({ name }) => name === call.tool);
  if (!tool)
    return `You have no tool named "${clip(call.tool, 100)}". Your tools are: ${tools.map(({ name }) => name).join(', ')}.`;
  try {
    return { tool, args: parseOrRefuse(tool.parameters, JSON.parse(call.arguments)) };
  } catch (error) {
    return `The arguments of ${tool.name} are not valid: ${messageOf(error)}`;
  }
}
