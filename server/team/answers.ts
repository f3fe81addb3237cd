import type { CommandOf } from '../../shared/commands.ts';
import { LEADER, sameName, USER } from '../../shared/names.ts';
import type { Mail } from '../../shared/records.ts';
import { Refusal } from '../../shared/refusal.ts';
import { findAgent, owedBy, questionAnsweredBy, questionsFrom } from '../../shared/team-queries.ts';
import type { Request, TeamState } from '../../shared/team-state.ts';
import { clip } from '../../shared/text.ts';

type Address = Pick<CommandOf<'send'>, 'to' | 'when' | 'answers'>;

/** The question that a person's message answers, if any. Where that is in doubt it refuses, since a wrong "Yes" can do harm. */
export function questionFor(state: TeamState, { to, when = 'now', answers }: Address): Request | undefined {
  if (answers === null) return undefined;
  if (answers === undefined) {
    const open = when === 'now' ? questionsFrom(state, to ?? LEADER) : [];
    if (open.length <= 1) return questionAnsweredBy(state, to ?? LEADER, when);
    const ids = open.map(({ message }) => message).join(', ');
    throw new Refusal(
      'conflict',
      `${open[0]?.from} has ${open.length} open questions. Set "answers" to the one that this answers (${ids}), or to null if it is no answer.`,
    );
  }

  const question = owedBy(state, USER, 'question').find(({ message }) => message === answers);
  if (!question)
    throw new Refusal('not_found', `The question ${clip(answers, 50)} is not open. It may already have been answered.`);
  if (when === 'after') throw new Refusal('invalid', 'An answer cannot be queued, because its asker waits for it.');
  if (to !== undefined && !sameName(to.trim(), question.from))
    throw new Refusal('invalid', `The question ${answers} is from ${question.from}, so its answer cannot go to ${to}.`);
  return question;
}

export function urgencyOfAnswer(state: TeamState, question: Request, answer: string): Mail['urgency'] {
  // The choice of a route need not wake the leader: what follows from it will.
  if (question.stage && question.choices?.some(({ value }) => value === answer)) return 'quiet';
  // An answer that the agent is blocked on interrupts nothing.
  const isAwaited = findAgent(state, question.from)?.calls.some(({ waitsFor }) => waitsFor === question.message);
  return isAwaited ? 'wake' : 'now';
}
