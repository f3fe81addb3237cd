import type { Outcome } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { keyOf } from '../../../shared/state/team-queries.ts';
import type { Agent, OpenCall } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { obtainConsent, requestApproval, rulingOn } from '../decisions/approvals.ts';
import { runAgentJob } from '../loop/equipment.ts';
import { askDuringCall, withdrawQuestions } from '../mail/call-questions.ts';
import type { Equipment } from '../ports.ts';
import type { Run, Team } from '../team.ts';
import type { PreparedCall, Tool, ToolContext, ToolResult } from '../tool.ts';
import { oncePerAction, prepareCall } from './call-path.ts';
import { callMomentOf } from './moment.ts';
import { finishCall, finishJob, withdrawApprovalsOf } from './outcomes.ts';
import { scopeOf } from './scope.ts';
import type { TeamTool } from './team-tool.ts';

export interface ResolvedCall {
  call: OpenCall;
  tool: Tool | TeamTool;
  args: unknown;
}

export const isAwaitingApproval = ({ state }: Team, { call }: OpenCall): boolean =>
  state.approvals.some((approval) => approval.call === call);

/** Prepares calls that may run side by side, and then starts them in order. */
export function prepareAndStart(team: Team, agent: Agent, calls: ResolvedCall[], { aroundAssign }: Equipment): void {
  const scope = scopeOf(team, agent);

  /** Resolves with what starts the call. */
  async function prepare({ call, tool, args }: ResolvedCall, signal: AbortSignal): Promise<() => void> {
    const request = { args, scope, moment: callMomentOf(team, agent, call.call, scope, signal) };
    if ('access' in tool) {
      const prepared = await prepareCall(team.world.middleware, { ...request, tool });
      return () => startWorkTool(team, agent, call, tool, prepared);
    }
    // Middleware knows only work tools, so it is shown one that is prepared like this call, and never run.
    const standIn: Tool = {
      ...tool,
      access: 'write',
      prepare: (given) => ({ action: tool.action?.(given, team, agent), run: async () => '' }),
    };
    const prepared = await prepareCall([{ aroundPrepare: aroundAssign }], { ...request, tool: standIn });
    return () => runTeamTool(team, agent, call, tool, prepared.changedArgs ?? args, prepared);
  }

  async function prepareOrRefuse(resolved: ResolvedCall, signal: AbortSignal) {
    const { call } = resolved;
    const refuse = (error: unknown) => () =>
      finishCall(team, agent.name, call, outcomeOfError(error), messageOf(error));
    return { call, start: await prepare(resolved, signal).catch(refuse) };
  }
  runAgentJob(
    team,
    agent,
    (signal) => Promise.all(calls.map((call) => prepareOrRefuse(call, signal))),
    (ready) => {
      for (const { call, start } of ready) {
        // Meanwhile, an interrupt may have skipped the call.
        if (team.state.paused || !agent.calls.includes(call)) return;
        start();
        // Behind a call that awaits approval, the rest wait too.
        if (isAwaitingApproval(team, call)) return;
      }
    },
  );
}

type Judged = Pick<PreparedCall, 'action' | 'changedArgs'>;

/** Whether the call may start. If not, this refuses it or asks the user. */
function admit(team: Team, agent: Agent, call: OpenCall, { action, changedArgs }: Judged): boolean {
  const asItRuns = changedArgs === undefined ? call : { ...call, arguments: JSON.stringify(changedArgs) };
  const ruling = action && rulingOn(team, agent, action);
  if (ruling?.effect === 'deny') finishCall(team, agent.name, call, 'denied', ruling.reason);
  else if (action && ruling?.effect === 'ask' && call.approved !== keyOf(action))
    requestApproval(team, agent, asItRuns, action, ruling);
  else return true;
  return false;
}

export function runTeamTool(
  team: Team,
  agent: Agent,
  call: OpenCall,
  tool: TeamTool,
  args: unknown,
  judged: Judged = { action: tool.action?.(args, team, agent) },
): void {
  if (!admit(team, agent, call, judged)) return;
  team.record({ type: 'tool.started', agent: agent.name, call: call.call, tool: call.tool });
  try {
    const output = tool.run(args, { team, agent, call: call.call });
    if (!call.waitsFor) finishCall(team, agent.name, call, 'ok', output);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    finishCall(team, agent.name, call, 'error', error.message);
  }
}

function startWorkTool(team: Team, agent: Agent, call: OpenCall, tool: Tool, prepared: PreparedCall): void {
  if (!admit(team, agent, call, prepared)) return;
  team.record({
    type: 'tool.started',
    agent: agent.name,
    call: call.call,
    tool: call.tool,
    harmless: tool.access === 'read' || undefined,
    traits: prepared.traits,
  });
  if (prepared.action?.configures) team.equipment.delete(agent.name);
  void runWorkTool(team, agent, call, tool, prepared);
}

async function runWorkTool(
  team: Team,
  agent: Agent,
  call: OpenCall,
  { access, endsOnInterrupt }: Tool,
  prepared: PreparedCall,
): Promise<void> {
  const { detaches } = prepared;
  const run: Run = {
    agent: agent.name,
    access,
    endsOnInterrupt,
    detaches,
    abort: new AbortController(),
    launched: false,
  };
  const { signal } = run.abort;
  team.runs.set(call.call, run);
  const context = contextFor(team, agent, call, signal);

  let outcome: Outcome = 'ok';
  let result: ToolResult;
  try {
    // An effect must follow its record, so that a crash can never hide it. A read has none, and saves a commit.
    const needsRecord = access !== 'read' || call.approved;
    await (needsRecord ? team.journal.committed() : undefined);
    signal.throwIfAborted();
    run.launched = true;
    result = await prepared.run(context);
  } catch (error) {
    outcome = outcomeOfFailure(run, error);
    const nothingDone = outcome === 'skipped' || (outcome === 'interrupted' && access === 'read');
    result = nothingDone
      ? 'Not run, because you were interrupted. Call it again if you still need it.'
      : messageOf(error);
  }

  team.runs.delete(call.call);
  const { text, images } = typeof result === 'string' ? { text: result, images: undefined } : result;
  const output = signal.reason === KILLED ? `${text}\n${KILLED}` : text;
  team.decide(() => {
    withdrawApprovalsOf(team, call.call);
    withdrawQuestions(team, ({ during }) => during === call.call);
    const job = jobOf(agent, call);
    if (job) finishJob(team, agent, job, output, outcome === 'interrupted', run.killedBy);
    else finishCall(team, agent.name, call, outcome, output, { images, person: run.killedBy });
  });
}

function outcomeOfFailure({ launched, abort }: Run, error: unknown): Outcome {
  if (!launched) return 'skipped';
  if (abort.signal.aborted) return 'interrupted';
  return outcomeOfError(error);
}

const outcomeOfError = (error: unknown): Outcome =>
  error instanceof Refusal && error.code === 'forbidden' ? 'denied' : 'error';

export const KILLED = 'The user ended this command.';

const jobOf = (agent: Agent, { call }: OpenCall): Agent['jobs'][number] | undefined =>
  agent.jobs.find((job) => job.call === call);

function contextFor(team: Team, agent: Agent, call: OpenCall, signal: AbortSignal): ToolContext {
  return {
    ...scopeOf(team, agent),
    call: call.call,
    // A background command can outlive the message that led to it.
    get epoch() {
      return team.state.epoch;
    },
    signal,
    onOutput: (text) => team.feed.output(call.call, text),
    addNews(topic, text) {
      const equipment = team.equipment.get(agent.name);
      if (equipment) team.equipment.set(agent.name, { ...equipment, news: { ...equipment.news, [topic]: text } });
    },
    detach(text) {
      if (!jobOf(agent, call) && !signal.aborted)
        team.decide(() => finishCall(team, agent.name, call, 'ok', text, { job: 'background' }));
    },
    cancel: () => team.runs.get(call.call)?.abort.abort(),
    ask: (question, withdrawn) => askDuringCall(team, { agent: agent.name, call: call.call }, question, withdrawn),
    consent: oncePerAction(async (action) => {
      if (call.approved !== keyOf(action)) await obtainConsent(team, agent, call, action, signal);
    }),
  };
}
