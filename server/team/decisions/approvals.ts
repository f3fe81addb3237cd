import type { EventOf } from '../../../shared/protocol/events.ts';
import type { Approval, Call } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { findAgent } from '../../../shared/state/team-queries.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { finishCall, withdrawApprovals } from '../calls/outcomes.ts';
import { scopeOf } from '../calls/scope.ts';
import type { Ruling } from '../ports.ts';
import type { Team } from '../team.ts';
import type { Action, Scope } from '../tool.ts';

export const judge = (team: Team, agent: Agent, action: Action, scope: Scope = scopeOf(team, agent)): Ruling =>
  team.world.permit(action, scope, team.state.rules);

/** Returns the approval's id. */
export function requestApproval(
  team: Team,
  agent: Agent,
  call: Call,
  action: Action,
  { reason, remember }: Extract<Ruling, { effect: 'ask' }>,
  verdictOn?: Approval['verdictOn'],
): string {
  const approval = `A${team.state.seq + 1}`;
  const { kind, target, caution, harmless } = action;
  const review =
    (team.state.permissions === 'auto' && kind !== 'review' && !action.configures && !agent.reviews) || undefined;
  const asked = { review, verdictOn, kind, target, caution, harmless, reason, remember, diff: action.diff?.() };
  team.record({
    type: 'approval.requested',
    approval,
    agent: agent.name,
    call: call.call,
    tool: call.tool,
    arguments: call.arguments,
    ...asked,
  });
  return approval;
}

/** For a call that is already running. Resolves once any approval is stored, and rejects with a refusal. */
export async function obtainConsent(
  team: Team,
  agent: Agent,
  call: Call,
  action: Action,
  signal: AbortSignal,
  scope?: Scope,
): Promise<void> {
  signal.throwIfAborted();
  if (!team.runs.has(call.call) && !team.agentJobs.has(agent.name))
    throw new Refusal('forbidden', 'The call has ended.');
  const ruling = judge(team, agent, action, scope);
  if (ruling.effect === 'allow') return;
  if (ruling.effect === 'deny') throw new Refusal('forbidden', ruling.reason);
  const refusal = await awaitDecision(team, () => requestApproval(team, agent, call, action, ruling), signal);
  if (refusal) throw new Refusal('forbidden', refusal);
}

/** Puts a text to the user for a gate. Resolves with the refusal, if there is one. */
export async function askUser(
  team: Team,
  agent: Agent,
  text: string,
  reason: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const call = { call: `gate ${agent.name}`, providerId: '', tool: 'review', arguments: JSON.stringify({ text }) };
  const request = (): string =>
    requestApproval(team, agent, call, { kind: 'review', target: '' }, { effect: 'ask', reason, remember: [] });
  const refusal = await awaitDecision(team, request, signal);
  if (signal.aborted) team.decide(() => withdrawApprovals(team, call.call));
  return refusal;
}

async function awaitDecision(team: Team, request: () => string, signal: AbortSignal): Promise<string | undefined> {
  signal.throwIfAborted();
  const approval = team.decide(request) ?? '';
  const refusal = await new Promise<string | undefined>((resolve) => {
    team.consents.set(approval, resolve);
    signal.addEventListener('abort', () => resolve('It was stopped before the user decided.'));
    if (signal.aborted) resolve('It was stopped before the user decided.');
  });
  team.consents.delete(approval);
  if (!refusal) await team.journal.committed();
  return refusal;
}

type Decision = Omit<EventOf<'approval.decided'>, 'type' | 'approval'>;

export function settleApproval(team: Team, pending: Approval, decision: Decision, refusal: string): void {
  team.record({ type: 'approval.decided', approval: pending.approval, ...decision });
  const call = findAgent(team.state, pending.agent)?.calls.find((open) => open.call === pending.call);
  if (call && call.startedAt === undefined && !decision.allow) finishCall(team, pending.agent, call, 'denied', refusal);
  team.consents.get(pending.approval)?.(decision.allow ? undefined : refusal);
}

/** After a change of mode or rules, settles the approvals that no longer need a person. */
export function reconsiderApprovals(team: Team): void {
  for (const pending of team.state.approvals) {
    const agent = findAgent(team.state, pending.agent);
    const ruling = agent && pending.kind !== 'review' ? judge(team, agent, { ...pending, diff: undefined }) : undefined;
    if (ruling?.effect === 'allow') settleApproval(team, pending, { allow: true, by: 'system' }, '');
    if (ruling?.effect === 'deny') settleApproval(team, pending, { allow: false, by: 'system' }, ruling.reason);
  }
}
