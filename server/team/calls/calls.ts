import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Agent, OpenCall } from '../../../shared/state/team-state.ts';
import { requestApproval } from '../decisions/approvals.ts';
import type { Equipment } from '../ports.ts';
import type { Team } from '../team.ts';
import type { Tool } from '../tool.ts';
import { finishCall, skipUnstartedCalls } from './outcomes.ts';
import { startWorkCalls, type WorkCall } from './runs.ts';
import type { TeamTool } from './team-tool.ts';
import { callableToolsOf, resolveCall } from './toolbox.ts';

/** Starts the agent's next call, or its next run of reads, or of waits, side by side. */
export function startCalls(team: Team, agent: Agent, equipment: Equipment): void {
  const tools = callableToolsOf(team, agent, team.historyOf(agent).setup, equipment);
  const work: WorkCall[] = [];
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
    if ('access' in tool) work.push({ call, tool, args });
    else runTeamTool(team, agent, call, tool, args);
    if (kind !== 'read' && kind !== 'wait') break;
    group = kind;
  }
  if (work.length > 0) startWorkCalls(team, agent, work);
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

function runTeamTool(team: Team, agent: Agent, call: OpenCall, tool: TeamTool, args: unknown): void {
  const reason = call.approved ? undefined : tool.needsUser?.(agent);
  if (reason) {
    requestApproval(team, agent, call, { kind: 'review', target: '' }, { effect: 'ask', reason, remember: [] });
    return;
  }
  team.record({ type: 'tool.started', agent: agent.name, call: call.call, tool: call.tool });
  try {
    const output = tool.run(args, { team, agent, call: call.call });
    if (!call.waitsFor) finishCall(team, agent.name, call, 'ok', output);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    finishCall(team, agent.name, call, 'error', error.message);
  }
}
