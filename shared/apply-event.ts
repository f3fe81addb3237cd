import { applyMailEvent, renewAllowance } from './apply-mail.ts';
import type { Entry, EventOf, Usage } from './events.ts';
import { allowanceOf, findAgent, isOnTheClock } from './team-queries.ts';
import type { Agent, TeamState } from './team-state.ts';

const noUsage = (): Usage => ({ input: 0, cached: 0, output: 0, estimated: false });

export const emptyState = (): TeamState => ({
  seq: 0,
  at: 0,
  title: '',
  workspace: '',
  permissions: 'workspace',
  supervision: 'results',
  demo: false,
  state: 'idle',
  agents: [],
  dismissed: [],
  requests: [],
  approvals: [],
  counts: { rounds: 0, messages: 0, tasks: 0 },
  usage: noUsage(),
  spent: 0,
  spentUnattended: 0,
});

/** Moves `state` past one entry, in place. It depends on nothing else, so a replay always gives the live state. */
export function applyEvent(state: TeamState, { seq, at, event }: Entry): void {
  // The time before a recovery is time that the server was down.
  if (event.type !== 'conversation.recovered') runClocks(state, at - state.at);
  state.seq = seq;
  state.at = at;

  switch (event.type) {
    case 'conversation.created': {
      const { type, demo = false, ...options } = event;
      Object.assign(state, { demo, ...options });
      return;
    }
    case 'conversation.state':
      state.state = event.state;
      state.paused = event.state === 'paused' ? (event.reason ?? 'Paused.') : undefined;
      return;
    case 'conversation.resumed':
      state.paused = undefined;
      state.budget = event.budget ?? state.budget;
      state.spentUnattended = 0;
      // A member that reaches a limit fails; the leader pauses instead, so resuming renews its allowance.
      if (state.agents[0]) renewAllowance(state.agents[0]);
      return;
    case 'conversation.renamed':
      state.title = event.title;
      return;
    case 'agent.spawned':
      state.agents.push(newAgent(event));
      return;
    case 'approval.requested': {
      const { type, ...approval } = event;
      state.approvals.push(approval);
      return;
    }
    case 'approval.decided': {
      const approval = state.approvals.find((pending) => pending.approval === event.approval);
      state.approvals = state.approvals.filter((pending) => pending !== approval);
      const call = approval && findAgent(state, approval.agent)?.calls.find((open) => open.call === approval.call);
      if (call) call.approved = event.allow;
      return;
    }
    case 'message.queued':
    case 'message.delivered':
    case 'message.edited':
    case 'message.withdrawn':
      applyMailEvent(state, event);
      return;
    case 'conversation.recovered':
    case 'context.compacted':
    case 'workflow.state':
      return;
    default: {
      const agent = findAgent(state, event.agent);
      if (agent) applyAgentEvent(state, agent, event);
    }
  }
}

type AgentEvent = EventOf<
  `agent.${'configured' | 'state' | 'stopped'}` | `${'round' | 'tool'}.${'started' | 'finished'}`
>;

function applyAgentEvent(state: TeamState, agent: Agent, event: AgentEvent): void {
  switch (event.type) {
    case 'agent.configured':
      agent.allowance = event.setup.allowance;
      return;
    case 'agent.state':
      agent.state = event.state;
      if (event.state !== 'dismissed') return;
      state.agents = state.agents.filter((other) => other !== agent);
      state.dismissed.push(agent.name);
      return;
    case 'agent.stopped':
      agent.inTurn = agent.owesUser = false;
      agent.failure = event.failed ? event.reason : undefined;
      renewAllowance(agent);
      for (const job of agent.jobs) job.awaited = false;
      // A stop must hold, so mail that is already here waits for something else to wake the agent.
      // Only the user's own words outlast a failure, which the user did not ask for.
      for (const mail of agent.inbox) if (!event.failed || mail.kind !== 'user') mail.urgency = 'quiet';
      return;
    case 'round.started':
      state.counts.rounds = event.round;
      agent.round = { number: event.round, summary: event.summary ?? false };
      agent.inTurn = true;
      return;
    case 'round.finished':
      finishRound(state, agent, event);
      return;
    case 'tool.started': {
      const call = agent.calls.find((open) => open.call === event.call);
      if (call) call.startedAt = state.at;
      return;
    }
    case 'tool.finished': {
      const call = agent.calls.find((open) => open.call === event.call);
      agent.calls = agent.calls.filter((open) => open !== call);
      if (call && event.job)
        agent.jobs.push({ call: call.call, arguments: call.arguments, awaited: event.job === 'awaited' });
      return;
    }
    default:
      event satisfies never;
  }
}

function finishRound(state: TeamState, agent: Agent, event: EventOf<'round.finished'>): void {
  const summary = agent.round?.summary;
  agent.round = undefined;
  agent.retryAt = event.retryAt;
  // A summary that works says nothing of the request that was too long, so it does not reset the count.
  if (event.error) agent.attempts++;
  else if (!summary) agent.attempts = 0;

  addUsage(agent.usage, event.usage);
  addUsage(state.usage, event.usage);
  const { input, cached, output } = event.usage;
  const cost = input - cached + Math.ceil(cached / 10) + output;
  state.spent += cost;
  state.spentUnattended += cost;

  if (event.discarded || summary) return;
  agent.turns++;
  if (event.interrupted) return;
  agent.calls = event.calls.map((call) => ({ ...call }));
  agent.inTurn = event.calls.length > 0;
  agent.owesUser = false;
}

function addUsage(total: Usage, more: Usage): void {
  total.input += more.input;
  total.cached += more.cached;
  total.output += more.output;
  total.estimated ||= more.estimated;
}

function runClocks(state: TeamState, milliseconds: number): void {
  if (milliseconds <= 0) return;
  for (const agent of state.agents)
    if (allowanceOf(state, agent).timeout && isOnTheClock(state, agent)) agent.elapsed += milliseconds;
}

const newAgent = ({ agent, role, parent, setup }: EventOf<'agent.spawned'>): Agent => ({
  name: agent,
  role,
  parent,
  state: 'idle',
  failure: undefined,
  inbox: [],
  inTurn: false,
  round: undefined,
  calls: [],
  jobs: [],
  owesUser: false,
  unfinished: [],
  allowance: setup.allowance,
  turns: 0,
  elapsed: 0,
  attempts: 0,
  retryAt: undefined,
  usage: noUsage(),
});
