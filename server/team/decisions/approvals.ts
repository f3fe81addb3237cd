// Putting a decision to the user.
import type { Approval, Call } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { withdrawApproval } from '../calls/outcomes.ts';
import { modeOf, scopeOf } from '../calls/scope.ts';
import type { Ruling } from '../ports.ts';
import type { Team } from '../team.ts';
import type { Action, Scope } from '../tool.ts';

type CallToApprove = Pick<Call, 'call' | 'tool' | 'arguments'>;

/** What the permission mode, the rules and the user's earlier approvals say to an action. */
export const rulingOn = (team: Team, agent: Agent, action: Action, scope: Scope = scopeOf(team, agent)): Ruling =>
  team.world.permit(action, scope, team.state.rules);

/** Returns the approval's id. */
function request(team: Team, fields: Omit<Approval, 'approval'>): string {
  const approval = `A${team.state.seq + 1}`;
  team.record({ type: 'approval.requested', approval, ...fields });
  return approval;
}

/** Asks whether a call may take an action. */
export function requestApproval(
  team: Team,
  agent: Agent,
  { call, tool, arguments: args }: CallToApprove,
  { kind, target, caution, harmless, configures, diff }: Action,
  { reason, remember, needsUser }: Extract<Ruling, { effect: 'ask' }>,
): string {
  const onlyUserDecides = kind === 'review' || configures || agent.reviews || needsUser;
  const review = (modeOf(team, agent) === 'auto' && !onlyUserDecides) || undefined;
  const action = { kind, target, caution, harmless, diff: diff?.() };
  const terms = { review, needsUser, reason, remember };
  return request(team, { agent: agent.name, call, tool, arguments: args, ...action, ...terms });
}

/** Asks for a verdict on a text or on the team's work. Clients show `text`, which they find in `arguments`. */
export function askUser(
  team: Team,
  {
    text,
    target = '',
    ...fields
  }: Pick<Approval, 'agent' | 'reason' | 'verdictOn'> & { text: string; target?: string },
): string {
  return request(team, {
    ...fields,
    kind: 'review',
    tool: 'review',
    arguments: JSON.stringify({ text }),
    target,
    remember: [],
  });
}

/** Waits for the approval that `ask` requests. Resolves with the refusal, or with nothing once it is allowed and stored. */
export async function awaitApproval(team: Team, ask: () => string, signal: AbortSignal): Promise<string | undefined> {
  signal.throwIfAborted();
  const id = team.decide(ask) ?? '';
  const refusal = await new Promise<string | undefined>((resolve) => {
    const giveUp = (): void => resolve('It was stopped before the user decided.');
    team.approvalWaiters.set(id, resolve);
    signal.addEventListener('abort', giveUp);
    if (signal.aborted) giveUp();
  });
  team.approvalWaiters.delete(id);
  const abandoned = team.state.approvals.find(({ approval }) => approval === id);
  if (abandoned) team.decide(() => withdrawApproval(team, abandoned));
  if (refusal === undefined) await team.journal.committed();
  return refusal;
}

/** For a call or a check that is already running. Rejects with any refusal. */
export async function obtainConsent(
  team: Team,
  agent: Agent,
  call: CallToApprove,
  action: Action,
  signal: AbortSignal,
  scope?: Scope,
): Promise<void> {
  signal.throwIfAborted();
  if (!team.runs.has(call.call) && !team.agentJobs.has(agent.name))
    throw new Refusal('forbidden', 'The call has ended.');
  const ruling = rulingOn(team, agent, action, scope);
  if (ruling.effect === 'allow') return;
  if (ruling.effect === 'deny') throw new Refusal('forbidden', ruling.reason);
  const refusal = await awaitApproval(team, () => requestApproval(team, agent, call, action, ruling), signal);
  if (refusal !== undefined) throw new Refusal('forbidden', refusal);
}
