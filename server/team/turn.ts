import { LEADER, USER } from '../../shared/names.ts';
import { owedBy } from '../../shared/team-queries.ts';
import type { Agent, TeamState } from '../../shared/team-state.ts';
import { notify, post, reply } from './mail.ts';
import type { FinishedRound } from './streams.ts';
import type { Team } from './team.ts';

/** Whether the agent has yet to read an answer, a result or the end of a command that it was waiting for. */
export const awaitsSomething = (state: TeamState, agent: Agent): boolean =>
  state.requests.some((request) => request.from === agent.name) ||
  agent.jobs.some((job) => job.awaited) ||
  agent.inbox.some((mail) => mail.urgency !== 'quiet' && (mail.replyTo || mail.job));

/** Decides what a reply without calls is: an answer, a word to the user, a result, or none of these. */
export function endTurn(team: Team, agent: Agent, { text, round }: FinishedRound, owesUser: boolean): void {
  const { state } = team;
  const owed = (kind: 'task' | 'question') => owedBy(state, agent.name, kind).filter((request) => request.read);
  const words = text.trim() ? text : `(${agent.name} ended its turn without a word.)`;

  const questions = owed('question');
  for (const question of questions) reply(team, question, 'answer', words, { round });
  // All that the leader says is for the user, so only a member's words need sending.
  if (owesUser && agent.name !== LEADER && text.trim())
    post(team, { from: agent.name, to: USER, kind: 'answer', text, urgency: 'quiet', round });

  const tasks = owed('task');
  if (tasks.length === 0 || awaitsSomething(state, agent)) return;
  if (questions.length === 0 && !owesUser) {
    for (const task of tasks) reply(team, task, 'result', words, { round });
    return;
  }
  const reader = questions[0]?.from ?? 'the user';
  notify(
    team,
    agent.name,
    `That reply went to ${reader}, and your task is still open. Carry on, or give your full result if it is done.`,
  );
}
