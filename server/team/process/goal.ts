import { LEADER } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { isScreened } from '../calls/scope.ts';
import { membersResults, startReview, usersWords } from '../decisions/reviewers.ts';
import { notify } from '../mail/mail.ts';
import type { Team } from '../team.ts';

/** With no text, drops the goal. */
export function setGoal(team: Team, text: string): void {
  const { goal } = team.state;
  // A goal reaches the leader and its reviewers as news, which no guardrail sees.
  if (text && isScreened(team, LEADER))
    throw new Refusal('forbidden', 'A role with an input guardrail cannot take a goal.');
  if (text) team.record({ type: 'goal.state', text, status: 'active' });
  else if (goal?.status === 'active') team.record({ type: 'goal.state', text: goal.text, status: 'dropped' });
}

/** For a team that has come to rest. */
export function reviewGoal(team: Team): void {
  const { goal } = team.state;
  if (goal?.status !== 'active') return;
  const report = `The leader's last words:\n${JSON.stringify(team.projections.contexts.of(LEADER).recentRounds(2))}`;
  const brief = [`Is this goal met?\n${goal.text}`, usersWords(team), report, membersResults(team, goal.since)];
  startReview(team, { purpose: 'goal', subject: String(goal.since), since: goal.since }, brief, true);
}

export function judgeGoal(team: Team, status: 'active' | 'met' | 'blocked', reason: string): void {
  const text = team.state.goal?.text ?? '';
  if (status === 'active')
    notify(team, LEADER, `The goal is not met yet: ${text}\nThe review found: ${reason}\nKeep working on it.`);
  else team.record({ type: 'goal.state', text, status, reason });
}
