import type { Outcome } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { keyOf } from '../../../shared/state/team-queries.ts';
import type { Agent, OpenCall } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { judge, obtainConsent, requestApproval } from '../decisions/approvals.ts';
import { finishCall, finishJob, withdrawApprovals } from './outcomes.ts';
import type { Action, Tool, ToolContext, ToolResult } from '../ports.ts';
import { scopeOf } from './scope.ts';
import type { Run, Team } from '../team.ts';

/** Runs a work tool's call, refuses it, or asks the user. */
export function startWorkTool(team: Team, agent: Agent, call: OpenCall, tool: Tool, args: unknown): void {
  let action: Action | undefined;
  try {
    action = tool.action(args, scopeOf(team, agent));
  } catch (error) {
    finishCall(team, agent.name, call, 'error', messageOf(error));
    return;
  }
  const ruling = action && judge(team, agent, action);
  if (ruling?.effect === 'deny') finishCall(team, agent.name, call, 'denied', ruling.reason);
  else if (action && ruling?.effect === 'ask' && call.approved !== keyOf(action))
    requestApproval(team, agent, call, action, ruling);
  else {
    team.record({
      type: 'tool.started',
      agent: agent.name,
      call: call.call,
      tool: call.tool,
      harmless: tool.access === 'read' || undefined,
    });
    if (action?.configures) team.equipment.delete(agent.name);
    void runWorkTool(team, agent, call, { tool, args, action });
  }
}

interface JudgedCall {
  tool: Tool;
  args: unknown;
  action?: Action;
}

async function runWorkTool(
  team: Team,
  agent: Agent,
  call: OpenCall,
  { tool, args, action }: JudgedCall,
): Promise<void> {
  const run: Run = { agent: agent.name, tool, args, abort: new AbortController(), launched: false };
  const { signal } = run.abort;
  team.runs.set(call.call, run);
  const context = contextFor(team, agent, call, action, signal);

  let outcome: Outcome = 'ok';
  let result: ToolResult;
  try {
    // An effect must follow its record, so that a crash can never hide it. A read has none, and saves a commit.
    await (tool.access === 'read' && !call.approved ? undefined : team.journal.committed());
    signal.throwIfAborted();
    run.launched = true;
    result = await tool.run(args, context);
  } catch (error) {
    const refused = error instanceof Refusal && error.code === 'forbidden';
    outcome = !run.launched ? 'skipped' : signal.aborted ? 'interrupted' : refused ? 'denied' : 'error';
    const nothingDone = outcome === 'skipped' || (outcome === 'interrupted' && tool.access === 'read');
    result = nothingDone
      ? 'Not run, because you were interrupted. Call it again if you still need it.'
      : messageOf(error);
  }

  team.runs.delete(call.call);
  const { text, images } = typeof result === 'string' ? { text: result, images: undefined } : result;
  const output = signal.reason === KILLED ? `${text}\n${KILLED}` : text;
  team.decide(() => {
    withdrawApprovals(team, call.call);
    const job = jobOf(agent, call);
    if (job) finishJob(team, agent, job, output, outcome === 'interrupted', run.killedBy);
    else finishCall(team, agent.name, call, outcome, output, { images, person: run.killedBy });
  });
}

export const KILLED = 'The user ended this command.';

const jobOf = (agent: Agent, { call }: OpenCall): Agent['jobs'][number] | undefined =>
  agent.jobs.find((job) => job.call === call);

function contextFor(
  team: Team,
  agent: Agent,
  call: OpenCall,
  judged: Action | undefined,
  signal: AbortSignal,
): ToolContext {
  // One decision holds for the whole call, however many connections it opens.
  const decided = new Map<string, Promise<void>>();
  return {
    ...scopeOf(team, agent),
    call: call.call,
    action: judged,
    // A background command can outlive the message that led to it.
    get epoch() {
      return team.state.epoch;
    },
    signal,
    onOutput: (text) => team.feed.output(call.call, text),
    detach(text) {
      if (!jobOf(agent, call) && !signal.aborted)
        team.decide(() => finishCall(team, agent.name, call, 'ok', text, { job: 'background' }));
    },
    async consent(action) {
      if (call.approved === keyOf(action)) return;
      const key = `${keyOf(action)} ${action.caution}`;
      if (!decided.has(key)) decided.set(key, obtainConsent(team, agent, call, action, signal));
      return decided.get(key);
    },
  };
}
