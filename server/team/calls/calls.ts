import type { Agent } from '../../../shared/state/team-state.ts';
import type { Equipment } from '../ports.ts';
import type { Team } from '../team.ts';
import type { Tool } from '../tool.ts';
import { finishCall, skipUnstartedCalls } from './outcomes.ts';
import { isAwaitingApproval, prepareAndStart, type ResolvedCall, runTeamTool } from './runs.ts';
import type { TeamTool } from './team-tool.ts';
import { callableToolsOf, resolveCall } from './toolbox.ts';

/** Starts the agent's next call, or its next run of reads, or of waits, side by side. */
export function startCalls(team: Team, agent: Agent, equipment: Equipment): void {
  const tools = callableToolsOf(team, agent, team.historyOf(agent).setup, equipment);
  const toPrepare: ResolvedCall[] = [];
  let group: string | undefined;
  for (const call of agent.calls) {
    const own = equipment.driver?.ownTool?.(call);
    const resolved = resolveCall(own ? [own] : tools, call);
    if (typeof resolved === 'string') {
      finishCall(team, agent.name, call, 'error', resolved);
      continue;
    }
    const { tool, args } = resolved;
    const kind = kindOf(tool, args);
    if (group && kind !== group) break;
    if ('access' in tool || (tool.name === 'assign' && equipment.aroundAssign)) toPrepare.push({ call, tool, args });
    else runTeamTool(team, agent, call, tool, args);
    if ((kind !== 'read' && kind !== 'wait') || isAwaitingApproval(team, call)) break;
    group = kind;
  }
  if (toPrepare.length > 0) prepareAndStart(team, agent, toPrepare, equipment);
}

function kindOf(tool: Tool | TeamTool, args: unknown): Tool['access'] | 'wait' | 'team' {
  if ('access' in tool) return tool.access;
  return tool.blocks?.(args) ? 'wait' : 'team';
}

/** Frees the agent for urgent mail, and destroys nothing: a command runs on, and a write completes. */
export function interruptCalls(team: Team, agent: Agent): void {
  // To prepare a call can take as long as a hook does.
  if (agent.calls.some((call) => call.startedAt === undefined)) team.agentJobs.get(agent.name)?.abort();
  skipUnstartedCalls(team, agent, 'Not run, because an urgent message arrived first.');
  for (const call of agent.calls) {
    const run = team.runs.get(call.call);
    if (!run || run.abort.signal.aborted) continue;
    if (!run.launched || run.access === 'read' || run.endsOnInterrupt) run.abort.abort();
    else if (run.access === 'command') {
      const output = team.feed.outputOf(call.call);
      const moved = `An urgent message arrived, so this command runs on in the background as ${call.call}. Its end will arrive as mail.`;
      finishCall(team, agent.name, call, 'interrupted', output ? `${moved} Its latest output:\n${output}` : moved, {
        job: run.detaches ? 'background' : 'awaited',
      });
    }
  }
}
