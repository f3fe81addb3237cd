import type { Entry, Terms } from '../protocol/events.ts';
import { isSandboxed, liftsSandbox } from '../protocol/rights.ts';
import { applyAgentEvent, newAgent, spend, spendInAll } from './apply-agent.ts';
import { applyMailEvent, renewAllowance } from './apply-mail.ts';
import { applyProcessEvent } from './apply-process.ts';
import { allowanceOf, findAgent, isOnTheClock, keyOf } from './team-queries.ts';
import type { TeamState } from './team-state.ts';
import { noUsage } from './usage.ts';

export const emptyState = (): TeamState => ({
  seq: 0,
  at: 0,
  title: '',
  workspace: '',
  permissions: 'workspace',
  supervision: 'results',
  demo: false,
  state: 'idle',
  rules: [],
  rewinds: [],
  epoch: 0,
  tasks: [],
  reviews: [],
  held: false,
  agents: [],
  dismissed: [],
  requests: [],
  approvals: [],
  counts: { rounds: 0, messages: 0, tasks: 0 },
  usage: noUsage(),
  spent: 0,
  spentUnattended: 0,
});

/** The terms alone, out of an event or a state. */
export function termsOf(holder: Terms): Terms {
  const { workspace, permissions, supervision, budget, budgetUsd, model, branch, creator, demo = false } = holder;
  return { workspace, permissions, supervision, budget, budgetUsd, model, branch, creator, demo };
}

/** Moves `state` past one entry, in place. It depends on nothing else, so a replay always gives the live state. */
export function applyEvent(state: TeamState, { seq, at, event }: Entry): void {
  if (event.type === 'clock.skipped') moveTimes(state, event.milliseconds);
  // The time before a recovery is time that the server was down.
  if (event.type !== 'conversation.recovered') runClocks(state, at - state.at);
  state.seq = seq;
  state.at = at;
  applyProcessEvent(state, event);

  switch (event.type) {
    case 'conversation.created':
    case 'conversation.copied':
      Object.assign(state, termsOf(event), { shared: undefined, approvals: [] });
      if (event.type === 'conversation.copied') state.copiedAt = seq;
      forgetRules(state);
      if (!isSandboxed(state.permissions)) state.lifted ??= 'earlier';
      for (const { calls } of state.agents) for (const call of calls) call.approved = undefined;
      return;
    case 'conversation.state':
      state.state = event.state;
      state.paused = event.state === 'paused' ? (event.reason ?? 'Paused.') : undefined;
      state.unpriced = event.unpriced;
      state.rewinding = event.rewinding;
      return;
    case 'conversation.resumed':
      state.paused = undefined;
      state.budget = event.budget ?? state.budget;
      state.budgetUsd = event.budgetUsd ?? state.budgetUsd;
      state.spentUnattended = 0;
      // A member that reaches a limit fails; the leader pauses instead, so resuming renews its allowance.
      if (state.agents[0]) renewAllowance(state.agents[0]);
      return;
    case 'conversation.configured':
      state.permissions = event.permissions ?? state.permissions;
      state.model = event.model ?? state.model;
      if (event.forget) forgetRules(state);
      if (!isSandboxed(state.permissions)) state.lifted ??= 'earlier';
      return;
    case 'conversation.shared':
      state.shared = event.shared;
      return;
    case 'conversation.rewound':
      Object.assign(state, { workflow: undefined, goal: undefined }, structuredClone(event.team), {
        epoch: seq,
        paused: undefined,
      });
      state.rewinds.push({ seq, to: event.to });
      if (!state.renamed) state.title = event.title ?? state.title;
      return;
    case 'event.withheld':
      if (event.usage) spendInAll(state, event.usage);
      state.counts.rounds = event.round ?? state.counts.rounds;
      if (event.mail) state.counts.messages++;
      if (event.mail === 'task') state.counts.tasks++;
      if (event.mail === 'user') state.spentUnattended = 0;
      if (event.to !== undefined) state.rewinds.push({ seq, to: event.to });
      return;
    case 'conversation.renamed':
      state.title = event.title;
      state.renamed = true;
      return;
    case 'agent.spawned':
      state.role ??= event.role;
      state.agents.push(newAgent(event, at));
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
      if (call && event.allow && call.startedAt === undefined) call.approved = keyOf(approval);
      if (approval && event.allow && event.remember) state.rules.push(...approval.remember);
      if (approval && event.allow && liftsSandbox(approval))
        state.lifted = event.remember ? 'now' : (state.lifted ?? 'earlier');
      return;
    }
    case 'message.queued':
    case 'message.delivered':
    case 'message.screened':
    case 'message.filling':
    case 'message.filled':
    case 'message.edited':
    case 'message.withdrawn':
      applyMailEvent(state, event);
      return;
    case 'review.finished': {
      const approval = state.approvals.find((pending) => pending.approval === event.subject);
      if (approval)
        Object.assign(approval, { review: false, reason: `${approval.reason} The reviewer: ${event.reason}` });
      const agent = findAgent(state, event.agent);
      if (agent && event.usage) spend(state, agent, event.usage);
      return;
    }
    case 'cache.refreshed': {
      const agent = findAgent(state, event.agent);
      if (agent) spend(state, agent, event.usage);
      else spendInAll(state, event.usage);
      return;
    }
    case 'hook.acted':
    case 'review.started':
    case 'check.changed':
    case 'check.finished':
    case 'workflow.started':
    case 'stage.reported':
    case 'stage.judged':
    case 'goal.state':
    case 'conversation.recovered':
    case 'clock.skipped':
    case 'context.summarised':
    case 'context.compacted':
    case 'workflow.state':
      return;
    default: {
      const agent = findAgent(state, event.agent);
      if (agent) applyAgentEvent(state, agent, event);
    }
  }
}

function forgetRules(state: TeamState): void {
  state.rules = [];
  if (state.lifted) state.lifted = 'earlier';
}

/** Moves every moment that a time limit counts from, so that the limit has as long to run as it had. */
function moveTimes(state: TeamState, milliseconds: number): void {
  state.at += milliseconds;
  for (const agent of state.agents) {
    agent.since += milliseconds;
    if (agent.retryAt !== undefined) agent.retryAt += milliseconds;
    for (const mail of agent.inbox) mail.at += milliseconds;
    for (const call of agent.calls) if (call.startedAt !== undefined) call.startedAt += milliseconds;
  }
}

function runClocks(state: TeamState, milliseconds: number): void {
  if (milliseconds <= 0) return;
  for (const agent of state.agents)
    if (allowanceOf(state, agent).timeout && isOnTheClock(state, agent)) agent.elapsed += milliseconds;
}
