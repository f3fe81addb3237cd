// A question that a running call puts to the user. Its answer is the call's, and never reaches the agent, which has not
// seen the question and might take a "Yes" for something else.
import { SYSTEM, USER } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import type { Team } from '../team.ts';
import type { Question } from '../tool.ts';
import { notify, post, reply } from './mail.ts';

/** Resolves with the answer, or with nothing if the user skips the question or `signal` aborts. */
export async function askDuringCall(
  team: Team,
  { agent, call }: { agent: string; call: string },
  { text, choices }: Question,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (signal.aborted || !team.runs.has(call)) return undefined;
  const mail = { from: agent, to: USER, kind: 'question', text, choices, urgency: 'wake', during: call } as const;
  const id = team.decide(() => post(team, mail)) ?? '';
  const answer = await new Promise<string | undefined>((resolve) => {
    team.answerWaiters.set(id, resolve);
    signal.addEventListener('abort', () => resolve(undefined));
  });
  team.answerWaiters.delete(id);
  team.decide(() => withdrawQuestions(team, ({ message }) => message === id));
  // The call may act on the answer, and an effect must follow its record.
  await team.journal.committed();
  return answer;
}

/** Without `answer`, the user skips the question. Returns the id of the message that closes it. */
export function answerCall(team: Team, question: Mail, answer: string | undefined, more: Partial<Mail>): string {
  team.answerWaiters.get(question.message)?.(answer);
  return reply(team, question, 'answer', answer ?? 'Skipped.', { ...more, to: SYSTEM, urgency: 'quiet' });
}

/** Closes the questions of calls that no longer wait for an answer. */
export function withdrawQuestions(team: Team, matches: (question: Mail) => boolean = () => true): void {
  for (const { message, from } of team.state.requests.filter((request) => request.during && matches(request))) {
    notify(team, USER, `The call of ${from} no longer needs an answer.`, { replyTo: message, urgency: 'quiet' });
    team.answerWaiters.get(message)?.(undefined);
  }
}
