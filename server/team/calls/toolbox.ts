import type { Setup } from '../../../shared/protocol/records.ts';
import { parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import type { Agent, OpenCall } from '../../../shared/state/team-state.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import { planVerdictTool } from '../decisions/plan-verdict.ts';
import { verdictTool } from '../decisions/verdict-tool.ts';
import type { Equipment } from '../ports.ts';
import { activeRun } from '../process/workflow.ts';
import { reportStage, startWorkflowTool } from '../process/workflow-tools.ts';
import type { Team } from '../team.ts';
import type { Tool } from '../tool.ts';
import { roleToolsOf } from './role-tools.ts';
import type { TeamTool } from './team-tool.ts';
import { teamToolsOf } from './team-tools.ts';

const isShown = (tool: Tool | TeamTool): boolean => !('hidden' in tool && tool.hidden);

/** The tools that the agent's requests list. */
export const toolsOf = (...given: Parameters<typeof callableToolsOf>): (Tool | TeamTool)[] =>
  callableToolsOf(...given).filter(isShown);

export function callableToolsOf(
  { state, world }: Pick<Team, 'state' | 'world'>,
  agent: Agent,
  setup: Setup,
  { tools }: Equipment,
): (Tool | TeamTool)[] {
  if (agent.reviews) return [verdictTool, ...tools.filter(({ name }) => setup.tools.includes(name))];
  const workflowTools = agent.parent ? [] : [activeRun({ state }) ? reportStage : startWorkflowTool];
  const leads = setup.delegates.length > 0;
  // It is offered before a member plans, because a change of tools would break the cached prefix.
  const mayJudgePlans =
    leads && (state.agents.some(({ plan }) => plan) || world.catalog.roles(state.workspace).some(({ plans }) => plans));
  const planTools = mayJudgePlans ? [planVerdictTool] : [];
  return [...teamToolsOf(agent, leads), ...planTools, ...roleToolsOf(setup), ...tools, ...workflowTools];
}

/** The tool that a call names, with its arguments checked, or what the model must do differently. */
export function resolveCall(
  tools: (Tool | TeamTool)[],
  call: OpenCall,
): { tool: Tool | TeamTool; args: unknown } | string {
  const tool = tools.find(({ name }) => name === call.tool);
  if (!tool)
    return `You have no tool named "${clip(call.tool, 100)}". Your tools are: ${tools
      .filter(isShown)
      .map(({ name }) => name)
      .join(', ')}.`;
  try {
    return { tool, args: parseOrRefuse(tool.parameters, JSON.parse(call.arguments)) };
  } catch (error) {
    return `The arguments of ${tool.name} are not valid: ${messageOf(error)}`;
  }
}
