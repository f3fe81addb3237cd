// Which question an answer is for.
import type { CommandOf } from '../../../shared/protocol/commands.ts';
import { LEADER, sameName, USER } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { findAgent, owedBy, questionAnsweredBy, questionsFrom } from '../../../shared/state/team-queries.ts';
import type { Agent, Request, TeamState } from '../../../shared/state/team-state.ts';
import { clip, headline } from '../../../shared/util/text.ts';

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

/** The question that an agent's answer to `asker` is for: the one with that id, or else the only one that it has read. */
export function questionMeant(state: TeamState, agent: Agent, asker: string, id?: string): Request {
  const open = owedBy(state, agent.name, 'question').filter(({ from, read }) => from === asker && read);
  if (open.length === 0)
    throw new Refusal('not_found', `${asker} has no open question for you, so nothing was sent. Use tell for a note.`);
  const [question, another] = id ? open.filter(({ message }) => sameName(message, id.trim())) : open;
  if (question && !another) return question;
  const choices = open.map(({ message, text }) => `- ${message}: ${JSON.stringify(headline(text, 200))}`);
  throw new Refusal('conflict', `Nothing was sent. Set id to the question that this answers:\n${choices.join('\n')}`);
}
