import { LEADER, USER } from '../../../shared/protocol/names.ts';
import { currentTask, owedBy, owedTo } from '../../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../../shared/state/team-state.ts';
import { isLeftToUser } from '../decisions/decision.ts';
import { settle } from '../decisions/settle.ts';
import { notify, post, reply, wakingMail } from '../mail/mail.ts';
import { isAwaitedWithOthers } from '../mail/waits.ts';
import { describeCheck } from '../process/describe-check.ts';
import type { Team } from '../team.ts';
import type { FinishedRound } from './streams.ts';

/** Whether the agent has yet to read an answer, a result or the end of a command that it was waiting for. */
export const awaitsSomething = (state: TeamState, agent: Agent): boolean =>
  owedTo(state, agent.name).length > 0 ||
  agent.jobs.some((job) => job.awaited) ||
  wakingMail(agent).others.some((mail) => mail.replyTo || mail.job);

/** Decides what a reply without calls is: an answer, a word to the user, a result, or none of these. */
export function endTurn(team: Team, agent: Agent, { text, round }: FinishedRound, owesWord?: string): void {
  const { state } = team;
  const owed = (kind: 'task' | 'question') => owedBy(state, agent.name, kind).filter((request) => request.read);
  const words = text.trim() ? text : `(${agent.name} ended its turn without a word.)`;

  const { gates = [], onAccepted } = team.equipment.get(agent.name) ?? {};
  const isOffer = currentTask(state, agent.name)?.check || onAccepted || gates.some(({ on }) => on === 'result');
  team.equipment.delete(agent.name);

  const questions = owed('question').filter((question) => !isLeftToUser(state, question));
  for (const question of questions) {
    // Only the verdict tool approves a plan. Words alone are taken as what must change.
    const subject = { type: 'plan', id: question.message } as const;
    if (question.plan) settle(team, { subject }, { pass: false, reason: words }, { by: 'reviewer' });
    else reply(team, question, 'answer', words, { round });
  }
  // All that the leader says is for the user, so only a member's words need sending.
  const isAnswered = questions.some(({ from }) => from === owesWord);
  if (owesWord && agent.name !== LEADER && !isAnswered && text.trim())
    post(team, {
      from: agent.name,
      to: owesWord,
      kind: owesWord === USER ? 'answer' : 'note',
      text,
      urgency: 'quiet',
      round,
    });

  if (agent.name === LEADER && isOffer && questions.length === 0 && !awaitsSomething(state, agent))
    team.record({ type: 'result.offered', agent: agent.name, round, text });
  const tasks = owed('task');
  if (tasks.length === 0 || awaitsSomething(state, agent)) return;
  if (agent.reviews && agent.returns === 0) {
    team.record({ type: 'result.returned', agent: agent.name, reason: 'It gave no verdict.' });
    notify(team, agent.name, 'Only the verdict tool counts as a decision. Call it now.');
    return;
  }
  if (questions.length === 0 && !owesWord) {
    if (isOffer) team.record({ type: 'result.offered', agent: agent.name, round, text: words });
    else giveResult(team, agent, words, round);
    return;
  }
  const reader = questions[0]?.from ?? owesWord;
  notify(
    team,
    agent.name,
    `That reply went to ${reader}, and your task is still open. Carry on, or give your full result if it is done.`,
  );
}

/** Closes the agent's current task. `round` is the one whose text this is, word for word. */
export function giveResult(team: Team, agent: Agent, text: string, round?: number, remark?: string): void {
  const [task, next] = owedBy(team.state, agent.name, 'task').filter(({ read }) => read);
  // A chain runs on, and a workflow moves on, without a call to the assigner in between.
  const isStage = task?.message === team.state.workflow?.awaits;
  const passedOn = isStage || team.state.requests.some(({ after }) => task?.task && after?.includes(task.task));
  const isQuiet = passedOn || (task && isAwaitedWithOthers(team.state, task));
  // A check that passed is in the result's own field.
  const dropped = task?.check ? undefined : describeCheck(team.state, task?.task);
  const remarks = [dropped, remark].flatMap((words) => words || []);
  if (task)
    reply(team, task, 'result', text, {
      round,
      check: task.check,
      remarks: remarks.length > 0 ? remarks : undefined,
      guidance: team.projections.contexts.redirects.guidanceOn(task.task),
      urgency: isQuiet ? 'quiet' : 'wake',
    });
  // Tasks that were reopened together have all been read, so no mail would start the next.
  if (next) notify(team, agent.name, `${task?.task} is closed. Go on with ${next.task}.`);
}
