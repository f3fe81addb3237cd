import type { Outcome } from '../../shared/events.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Agent, OpenCall } from '../../shared/team-state.ts';
import { messageOf } from '../../shared/text.ts';
import { finishCall, finishJob, skipUnstartedCalls } from './outcomes.ts';
import type { Tool } from './ports.ts';
import type { Run, Team } from './team.ts';
import type { TeamTool } from './team-tools.ts';
import { resolveCall } from './toolbox.ts';

/** Starts the agent's next call, or its next run of reads, or of waits, side by side. */
export function startCalls(team: Team, agent: Agent): void {
  let group: string | undefined;
  for (const call of agent.calls) {
    const resolved = resolveCall(team, agent, call);
    if (typeof resolved === 'string') {
      finishCall(team, agent.name, call, 'error', resolved);
      continue;
    }
    const { tool, args } = resolved;
    const kind = 'access' in tool ? tool.access : tool.blocks?.(args) ? 'wait' : 'team';
    if (group && kind !== group) return;
    if ('access' in tool) startWorkTool(team, agent, call, tool, args);
    else runTeamTool(team, agent, call, tool, args);
    if (kind !== 'read' && kind !== 'wait') return;
    group = kind;
  }
}

/** Frees the agent for urgent mail, and destroys nothing: a command runs on, and a write completes. */
export function interruptCalls(team: Team, agent: Agent): void {
  skipUnstartedCalls(team, agent, 'Not run, because an urgent message arrived first.');
  for (const call of agent.calls) {
    const run = team.runs.get(call.call);
    if (!run || run.abort.signal.aborted) continue;
    if (!run.launched || run.tool.access === 'read') run.abort.abort();
    else if (run.tool.access === 'command') {
      const output = team.feed.outputOf(call.call);
      const moved = `An urgent message arrived, so this command runs on in the background as ${call.call}. Its end will arrive as mail.`;
      finishCall(
        team,
        agent.name,
        call,
        'interrupted',
        output ? `${moved} Its latest output:\n${output}` : moved,
        'awaited',
      );
    }
  }
}

const start = (team: Team, agent: Agent, { call, tool }: OpenCall): void =>
  team.record({ type: 'tool.started', agent: agent.name, call, tool });

function runTeamTool(team: Team, agent: Agent, call: OpenCall, tool: TeamTool, args: unknown): void {
  start(team, agent, call);
  try {
    const output = tool.run(args, { team, agent, call: call.call });
    if (!call.waitsFor) finishCall(team, agent.name, call, 'ok', output);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    finishCall(team, agent.name, call, 'error', error.message);
  }
}

function startWorkTool(team: Team, agent: Agent, call: OpenCall, tool: Tool, args: unknown): void {
  const { permissions } = team.state;
  const permission = team.world.permit(permissions, tool);
  if (permission === 'deny')
    finishCall(
      team,
      agent.name,
      call,
      'denied',
      `The user's permission mode is ${permissions}, which does not allow ${tool.name}.`,
    );
  else if (permission === 'ask' && !call.approved) {
    const approval = `A${team.state.seq + 1}`;
    team.record({
      type: 'approval.requested',
      approval,
      agent: agent.name,
      call: call.call,
      tool: tool.name,
      arguments: call.arguments,
    });
  } else {
    start(team, agent, call);
    void runWorkTool(team, agent, call, tool, args);
  }
}

async function runWorkTool(team: Team, agent: Agent, call: OpenCall, tool: Tool, args: unknown): Promise<void> {
  const run: Run = { agent: agent.name, tool, abort: new AbortController(), launched: false };
  team.runs.set(call.call, run);
  const findJob = () => agent.jobs.find((job) => job.call === call.call);

  let outcome: Outcome = 'ok';
  let output: string;
  try {
    // An effect must follow its record, so that a crash can never hide it. A read has none, and saves a commit.
    await (tool.access === 'read' ? undefined : team.journal.committed());
    run.abort.signal.throwIfAborted();
    run.launched = true;
    output = await tool.run(args, {
      conversation: team.journal.conversation,
      workspace: team.state.workspace,
      agent: agent.name,
      call: call.call,
      signal: run.abort.signal,
      onOutput: (text) => team.feed.output(call.call, text),
      detach: (text) => {
        if (!findJob() && !run.abort.signal.aborted)
          team.decide(() => finishCall(team, agent.name, call, 'ok', text, 'background'));
      },
    });
  } catch (error) {
    outcome = !run.launched ? 'skipped' : run.abort.signal.aborted ? 'interrupted' : 'error';
    const nothingDone = outcome === 'skipped' || (outcome === 'interrupted' && tool.access === 'read');
    output = nothingDone
      ? 'Not run, because you were interrupted. Call it again if you still need it.'
      : messageOf(error);
  }
  team.runs.delete(call.call);
  team.decide(() => {
    const job = findJob();
    if (job) finishJob(team, agent, job, output, outcome === 'interrupted');
    else finishCall(team, agent.name, call, outcome, output);
  });
}
