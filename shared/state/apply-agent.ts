import type { EventOf, TeamEvent } from '../protocol/events.ts';
import type { Trait, Usage } from '../protocol/records.ts';
import { quieten, renewAllowance } from './apply-mail.ts';
import { subjectOf } from './call-subject.ts';
import { currentTask } from './team-queries.ts';
import type { Agent, TeamState } from './team-state.ts';
import { addUsage, noUsage } from './usage.ts';

type AgentEvent = Exclude<
  EventOf<`${'agent' | 'round' | 'result' | 'verdict' | 'plan' | 'tool'}.${string}` & TeamEvent['type']>,
  { type: 'agent.spawned' }
>;

/** Version 0.1.0 stored no traits with a call, so those of its tools are known by name. Tools now declare their own. */
const STORED_TRAITS = new Map<string, Trait[]>([
  ['write_file', ['writes']],
  ['edit_file', ['writes']],
  ['web_fetch', ['finds-urls']],
  ['web_search', ['finds-urls']],
  ['activate_skill', ['activates-skill']],
]);

/** The part of `applyEvent` that concerns one agent. */
export function applyAgentEvent(state: TeamState, agent: Agent, event: AgentEvent): void {
  switch (event.type) {
    case 'agent.configured':
      agent.allowance = event.setup.allowance;
      agent.role = event.role ?? agent.role;
      agent.plan = event.setup.plans ? (agent.plan ?? 'needed') : undefined;
      return;
    case 'plan.approved':
      agent.plan = 'approved';
      return;
    case 'result.accepted':
      agent.offer = undefined;
      return;
    case 'verdict.given':
      agent.verdict ??= { pass: event.pass, reason: event.reason };
      return;
    case 'agent.switched':
      agent.model = event.model ?? agent.model;
      if (event.model && agent.terms) agent.terms = { allows: agent.terms.allows };
      agent.thinking = event.thinking ?? agent.thinking;
      agent.attempts = 0;
      agent.retryAt = agent.busyAttempts = undefined;
      return;
    case 'result.offered':
      agent.offer = { round: event.round, text: event.text };
      return;
    case 'result.returned':
      agent.offer = undefined;
      agent.returns++;
      return;
    case 'agent.state':
      agent.state = event.state;
      agent.since = state.at;
      if (event.state !== 'dismissed') return;
      state.agents = state.agents.filter((other) => other !== agent);
      state.dismissed.push(agent.name);
      return;
    case 'agent.stopped':
      agent.inTurn = false;
      agent.offer = agent.owesWord = undefined;
      agent.failure = event.failed ? event.reason : undefined;
      renewAllowance(agent);
      for (const job of agent.jobs) job.awaited = false;
      // A stop must hold, so mail that is already here waits for something else to wake the agent.
      // Only the user's own words outlast a failure, which the user did not ask for.
      quieten(agent, (mail) => !event.failed || mail.kind !== 'user');
      return;
    case 'round.started':
      state.counts.rounds = agent.lastRound = event.round;
      agent.round = { number: event.round, summary: event.summary ?? false };
      agent.context = { model: event.model, window: event.window, tokens: agent.context?.tokens ?? 0 };
      agent.inTurn = true;
      return;
    case 'round.finished':
      finishRound(state, agent, event);
      return;
    case 'tool.started': {
      const call = agent.calls.find((open) => open.call === event.call);
      if (!call) return;
      call.startedAt = state.at;
      call.harmless = event.harmless;
      call.traits = event.traits ?? STORED_TRAITS.get(call.tool);
      return;
    }
    case 'tool.finished': {
      const call = agent.calls.find((open) => open.call === event.call);
      agent.calls = agent.calls.filter((open) => open !== call);
      if (call?.traits?.includes('activates-skill') && event.outcome === 'ok')
        agent.activated = [...new Set([...agent.activated, subjectOf(call)])];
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
  agent.busyAttempts = event.busy ? (agent.busyAttempts ?? 0) + 1 : undefined;
  // A summary that works says nothing of the request that was too long, so it does not reset the count.
  if (!event.error && !summary) agent.attempts = 0;
  else if (event.error && !event.busy) agent.attempts++;

  spend(state, agent, event.usage);
  if (event.discarded || summary) return;
  agent.turns++;
  if (agent.context) agent.context.tokens = event.usage.input + event.usage.output;
  if (event.interrupted) return;
  agent.calls = event.calls.map((call) => ({ ...call }));
  agent.inTurn = event.calls.length > 0;
  agent.owesWord = undefined;
}

export function spend(state: TeamState, agent: Agent, usage: Usage): void {
  agent.usage = addUsage(agent.usage, usage);
  const task = currentTask(state, agent.name);
  if (task) task.usage = addUsage(task.usage ?? noUsage(), usage);
  spendInAll(state, usage);
}

/** The conversation's own totals, which no rewind takes back. */
export function spendInAll(state: TeamState, usage: Usage): void {
  state.usage = addUsage(state.usage, usage);
  const { input, cached, output } = usage;
  const cost = input - cached + Math.ceil(cached / 10) + output;
  state.spent += cost;
  state.spentUnattended += cost;
}

export const newAgent = ({ agent, role, parent, checkout, setup }: EventOf<'agent.spawned'>, at: number): Agent => ({
  name: agent,
  role,
  parent,
  checkout,
  state: 'idle',
  since: at,
  returns: 0,
  reviews: setup.reviews,
  plan: setup.plans ? 'needed' : undefined,
  skills: [],
  activated: [],
  failure: undefined,
  inbox: [],
  inTurn: false,
  round: undefined,
  calls: [],
  jobs: [],
  owesWord: undefined,
  unfinished: [],
  allowance: setup.allowance,
  turns: 0,
  elapsed: 0,
  attempts: 0,
  retryAt: undefined,
  usage: noUsage(),
});
