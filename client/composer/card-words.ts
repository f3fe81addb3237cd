// What is typed in the card of a question or an approval.
import { useEffect, useEffectEvent } from 'react';
import { USER } from '../../shared/protocol/names.ts';
import { owedBy } from '../../shared/state/team-queries.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { type Draft, submissions, useDraft } from './draft.ts';
import { takeCardWords } from './kept-words.ts';

/** `card` is the id of the question or approval, and `agent` is who asked. */
export function useCardDraft(conversation: string, card: string, agent: string): Draft {
  const draft = useDraft(`${conversation}.${card}`, () => ({ to: agent }));
  // Words that another tab left become this tab's own.
  useEffect(() => {
    if (draft.text) draft.change({});
  }, []);
  return draft;
}

/** Moves the unsent words of a card that has closed into the composer's `draft`. */
export function useWordsOfClosedCards(conversation: string, state: TeamState, draft: Draft): void {
  const open = [
    ...owedBy(state, USER, 'question').map(({ message }) => message),
    ...state.approvals.map(({ approval }) => approval),
  ];
  // A card closes just before it learns that its own words were sent, and cancelling an edit empties the composer.
  const mustWait = submissions.use('pending') > 0 || Boolean(draft.editing);
  const move = useEffectEvent(() => {
    const left = mustWait ? [] : takeCardWords(conversation, open);
    if (!left[0]) return;
    draft.change({
      to: draft.text ? draft.to : left[0].to,
      text: [draft.text, ...left.map(({ text }) => text)].filter(Boolean).join('\n\n'),
      // They were not written for any question that is still open.
      questions: [],
    });
  });
  useEffect(() => move(), [open.join(), mustWait]);
}
