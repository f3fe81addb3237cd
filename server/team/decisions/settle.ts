// What follows from a verdict, whoever gives it.

import { LEADER } from '../../../shared/protocol/names.ts';
import type { Approval } from '../../../shared/protocol/records.ts';
import { findCall } from '../../../shared/state/team-queries.ts';
import { finishCall } from '../calls/outcomes.ts';
import { reply } from '../mail/mail.ts';
import type { Verdict } from '../ports.ts';
import { judgeGoal } from '../process/goal.ts';
import { judgeStage } from '../process/workflow.ts';
import type { Team } from '../team.ts';
import { askUser } from './approvals.ts';
import { type Decision, openPlan, type Subject } from './decision.ts';
import { closeReview } from './reviewers.ts';

/** Who gave a verdict, as `approval.decided` records it. */
interface Judge {
  /** `reviewer` is any agent that judges, and `system` the permission mode and its rules. */
  by: 'user' | 'reviewer' | 'system';
  person?: string;
  comment?: string;
  remember?: boolean;
}

/** Takes the decision from its judge, and acts on the verdict. With no `pass`, the user decides in the judge's place. */
export function settle(team: Team, decision: Decision, { pass, reason }: Verdict, judge: Judge): void {
  const { subject, approval, review } = decision;
  if (review && judge.by === 'reviewer') closeReview(team, review, { pass, reason });
  if (pass === undefined) {
    passToUser(team, subject, reason);
    return;
  }
  if (approval) team.record({ type: 'approval.decided', approval: approval.approval, allow: pass, ...judge });

  if (subject.type === 'approval' && approval)
    resumeAsker(team, approval, pass ? undefined : refusalOf(approval, reason, judge));
  if (subject.type === 'workflow') judgeStage(team, pass, reason);
  if (subject.type === 'goal') judgeGoal(team, pass ? 'met' : 'active', reason);
  if (subject.type === 'plan') judgePlan(team, subject.id, pass, reason);
}

function judgePlan(team: Team, id: string, pass: boolean, reason: string): void {
  const plan = openPlan(team.state, id);
  if (!plan) return;
  if (pass) team.record({ type: 'plan.approved', agent: plan.from });
  reply(team, plan, 'answer', `${pass ? 'Approved' : 'Not approved'}. ${reason}`);
}

/** An approval needs nothing here: it is the user's as soon as its review has ended. */
function passToUser(team: Team, { type, id }: Subject, reason: string): void {
  if (type === 'approval') return;
  const plan = openPlan(team.state, id);
  const texts = {
    goal: `Is this goal met? ${team.state.goal?.text}`,
    workflow: `Does the work pass the review "${id}"?`,
    plan: `May ${plan?.from} carry out this plan?\n\n${plan?.text}`,
  };
  askUser(team, { agent: LEADER, text: texts[type], reason, verdictOn: type, target: id });
}

/** A call that has not started waits in the journal. A running call, a check or a gate waits in memory. */
function resumeAsker(team: Team, { approval, agent, call: id = '' }: Approval, refusal: string | undefined): void {
  const call = findCall(team.state, { agent, call: id });
  if (call && call.startedAt === undefined && refusal !== undefined) finishCall(team, agent, call, 'denied', refusal);
  team.approvalWaiters.get(approval)?.(refusal);
}

/** Comes before the user's own words in a refusal. */
export const COMMENT = 'Their comment: ';

/** What the asker is told. */
function refusalOf({ kind }: Approval, reason: string, { by, comment }: Judge): string {
  if (by === 'system') return reason;
  if (by === 'reviewer') return `A reviewer refused this call: ${reason}`;
  const advice = comment ? COMMENT + comment : 'Do not try to reach the same effect another way.';
  return `The user refused ${kind === 'review' ? 'it' : 'this call'}. ${advice}`;
}
