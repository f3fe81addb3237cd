import type { EventOf } from '../../../shared/protocol/events.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import type { Approval, Call, Outcome } from '../../../shared/protocol/records.ts';
import { subjectOf } from '../../../shared/state/call-subject.ts';
import { owedBy } from '../../../shared/state/team-queries.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { headline } from '../../../shared/util/text.ts';
import { notify } from '../mail/mail.ts';
import type { Team } from '../team.ts';

export function finishCall(
  team: Team,
  agent: string,
  { call, tool }: Call,
  outcome: Outcome,
  output: string,
  more?: Pick<EventOf<'tool.finished'>, 'job' | 'images' | 'person'>,
): void {
  team.record({ type: 'tool.finished', agent, call, tool, outcome, output, ...more });
}

/** Reports the end of a background command. `cutShort`: it was killed by a stop or a restart, which is nothing to act on. */
export function finishJob(
  team: Team,
  agent: Agent,
  job: Agent['jobs'][number],
  output: string,
  cutShort: boolean,
  person?: string,
): void {
  const atWork = agent.name === LEADER || owedBy(team.state, agent.name, 'task').length > 0;
  const urgency = job.awaited || (atWork && !cutShort) ? 'wake' : 'quiet';
  notify(team, agent.name, `Background command ${job.call} has ended: ${headline(subjectOf(job), 200)}\n${output}`, {
    job: job.call,
    urgency,
    person,
  });
}

/** Closes an approval that nobody needs any more. */
export function withdrawApproval(team: Team, { approval }: Approval): void {
  team.record({ type: 'approval.decided', approval, allow: false, by: 'system' });
  team.approvalWaiters.get(approval)?.('The call ended before the user decided.');
}

export function withdrawApprovalsOf(team: Team, call: string): void {
  for (const approval of team.state.approvals) if (approval.call === call) withdrawApproval(team, approval);
}

export function skipUnstartedCalls(team: Team, agent: Agent, why: string): void {
  for (const call of agent.calls) {
    if (call.startedAt !== undefined) continue;
    withdrawApprovalsOf(team, call.call);
    finishCall(team, agent.name, call, 'skipped', why);
  }
}
