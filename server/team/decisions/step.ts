// The server's own moves on open decisions. Like an agent's, they follow from the state alone.
import type { Review } from '../../../shared/state/process-state.ts';
import { findAgent, owedBy } from '../../../shared/state/team-queries.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { withdrawApproval } from '../calls/outcomes.ts';
import { judgeGoal } from '../process/goal.ts';
import type { Team } from '../team.ts';
import { rulingOn } from './approvals.ts';
import { type Decision, decisionOf, openDecisions, openPlan, type Subject } from './decision.ts';
import { closeReview, reviewApproval } from './reviewers.ts';
import { settle } from './settle.ts';

export function stepDecisions(team: Team): void {
  for (const decision of openDecisions(team.state)) {
    const { subject, approval, review } = decision;
    if (approval?.verdictOn && isMoot(team.state, subject)) withdrawApproval(team, approval);
    else if (team.state.paused) continue;
    else if (review) followReview(team, decision, review);
    else if (approval?.review) reviewApproval(team, approval);
  }
}

/** Whether what was to be decided has gone, or has been replaced. */
function isMoot(state: TeamState, subject: Subject): boolean {
  const { approvals, goal, workflow } = state;
  switch (subject.type) {
    case 'approval':
      return !approvals.some(({ approval }) => approval === subject.id);
    case 'goal':
      return goal?.status !== 'active' || String(goal.since) !== subject.id;
    case 'workflow':
      return workflow?.status !== 'running' || workflow.node !== subject.id;
    case 'plan':
      return !openPlan(state, subject.id);
  }
}

/** Acts once the reviewer has decided, or has ended without deciding. */
function followReview(team: Team, decision: Decision, review: Review): void {
  const { state } = team;
  const { verdict, failure = '' } = findAgent(state, review.reviewer) ?? {};
  const userHasTakenOver = review.purpose === 'approval' && state.permissions !== 'auto';
  if (userHasTakenOver || isMoot(state, decision.subject)) {
    closeReview(team, review, { reason: 'It is no longer needed.' });
  } else if (verdict && verdict.pass === undefined && review.purpose === 'goal') {
    // Here a reviewer asks for the user because only they can unblock the work, so there is nothing to approve.
    closeReview(team, review, verdict);
    judgeGoal(team, 'blocked', verdict.reason);
  } else if (verdict) {
    settle(team, decision, verdict, { by: 'reviewer', comment: verdict.reason });
  } else if (owedBy(state, review.reviewer, 'task').length === 0) {
    settle(team, decision, { reason: `${review.reviewer} gave no verdict. ${failure}`.trim() }, { by: 'reviewer' });
  }
}

/** After a change of mode or rules, settles the approvals that no longer need a person. */
export function reconsiderApprovals(team: Team): void {
  for (const approval of team.state.approvals) {
    const agent = findAgent(team.state, approval.agent);
    if (!agent || approval.kind === 'review') continue;
    const ruling = rulingOn(team, agent, { ...approval, diff: undefined });
    if (ruling.effect === 'ask' || (ruling.effect === 'allow' && approval.needsUser)) continue;
    const verdict = { pass: ruling.effect === 'allow', reason: ruling.effect === 'deny' ? ruling.reason : '' };
    settle(team, decisionOf(team.state, approval), verdict, { by: 'system' });
  }
}
