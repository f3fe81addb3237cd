import { z } from 'zod';
import { LEADER } from '../../../shared/protocol/names.ts';
import type { Approval } from '../../../shared/protocol/records.ts';
import type { Review } from '../../../shared/state/process-state.ts';
import { findAgent, owedBy } from '../../../shared/state/team-queries.ts';
import { define, words } from '../calls/team-tool.ts';
import { judgeGoal } from '../process/goal.ts';
import { judgeStage } from '../process/workflow.ts';
import type { Team } from '../team.ts';
import { requestApproval, settleApproval } from './approvals.ts';
import { closeReview, type Finding } from './reviewers.ts';

export const verdictTool = define({
  name: 'verdict',
  description: 'Give your decision, which ends your review. This is the only way to.',
  parameters: z.object({
    pass: z.boolean(),
    reason: words.describe('The evidence, and exactly what must change.'),
    needs_user: z.boolean().optional().describe('You are in doubt, or only the user can unblock the work.'),
  }),
  run({ pass, reason, needs_user: needsUser }, { team, agent }) {
    // It is acted on once this call has its outcome.
    team.record({ type: 'verdict.given', agent: agent.name, pass: needsUser ? undefined : pass, reason });
    return 'Recorded.';
  },
});

/** Acts on each review whose reviewer has decided, or has ended without deciding. */
export function concludeReviews(team: Team): void {
  const { state } = team;
  for (const review of state.reviews) {
    const reviewer = findAgent(state, review.reviewer);
    const verdict = reviewer?.verdict;
    if (isMoot(team, review)) closeReview(team, review, { reason: 'It is no longer needed.' });
    else if (verdict) conclude(team, review, verdict);
    else if (owedBy(state, review.reviewer, 'task').length === 0)
      conclude(team, review, { reason: `${review.reviewer} gave no verdict. ${reviewer?.failure ?? ''}`.trim() }, true);
  }
}

function isMoot({ state }: Team, { purpose, subject }: Pick<Review, 'purpose' | 'subject'>): boolean {
  if (purpose === 'approval')
    return state.permissions !== 'auto' || !state.approvals.some(({ approval }) => approval === subject);
  if (purpose === 'goal') return state.goal?.status !== 'active' || String(state.goal.since) !== subject;
  return state.workflow?.status !== 'running' || state.workflow.node !== subject;
}

/** No verdict is neither a pass nor a rejection: the user decides in the reviewer's place. */
function conclude(team: Team, review: Review, { pass, reason }: Finding, failed = false): void {
  closeReview(team, review, { pass, reason });
  const { purpose, subject } = review;
  if (purpose === 'approval') {
    const pending = team.state.approvals.find(({ approval }) => approval === subject);
    if (pending && pass !== undefined)
      settleApproval(
        team,
        pending,
        { allow: pass, by: 'reviewer', comment: reason },
        `A reviewer refused this call: ${reason}`,
      );
  } else if (pass !== undefined) judge(team, purpose, pass, reason);
  else if (purpose === 'goal' && !failed) judgeGoal(team, 'blocked', reason);
  else {
    const leader = findAgent(team.state, LEADER);
    const text =
      purpose === 'goal' ? `Is this goal met? ${team.state.goal?.text}` : `Does the work pass the review "${subject}"?`;
    const call = {
      call: `verdict ${purpose} ${subject}`,
      providerId: '',
      tool: 'review',
      arguments: JSON.stringify({ text }),
    };
    if (leader)
      requestApproval(
        team,
        leader,
        call,
        { kind: 'review', target: subject },
        { effect: 'ask', reason, remember: [] },
        purpose,
      );
  }
}

function judge(team: Team, purpose: string, pass: boolean, reason: string): void {
  if (purpose === 'goal') judgeGoal(team, pass ? 'met' : 'active', reason);
  else judgeStage(team, pass, reason);
}

/** The review that an approval stands in for, if it does. Nothing in memory waits on such a one. */
export function reviewBehind({ verdictOn, target }: Approval): Pick<Review, 'purpose' | 'subject'> | undefined {
  return verdictOn && { purpose: verdictOn, subject: target };
}

export function actOnUsersVerdict(team: Team, approval: Approval, pass: boolean, comment = 'The user decided.'): void {
  const review = reviewBehind(approval);
  if (review && !isMoot(team, review)) judge(team, review.purpose, pass, comment);
}

export function withdrawMootApprovals(team: Team): void {
  for (const approval of team.state.approvals) {
    const review = reviewBehind(approval);
    if (review && isMoot(team, review)) settleApproval(team, approval, { allow: false, by: 'system' }, '');
  }
}
