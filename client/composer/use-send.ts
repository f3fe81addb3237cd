import { use, useState } from 'react';
import { questionAnsweredBy, questionsFrom } from '../../shared/state/team-queries.ts';
import type { Request, TeamState } from '../../shared/state/team-state.ts';
import { headline } from '../../shared/util/text.ts';
import { ConversationContext } from '../conversation/context.ts';
import { connection } from '../session/session.ts';
import { useDisplayName } from '../team/naming.tsx';
import { unmarked } from '../ui/format.ts';
import { type Attachments, withFiles } from './attachments.ts';
import type { Choice } from './choice.tsx';
import { isServerCommand } from './commands.tsx';
import type { Draft } from './draft.ts';
import type { Addressed, useRecipients } from './recipients.tsx';

export type When = 'now' | 'after';

export const gistOf = ({ text }: Request): string => unmarked(headline(text, 200));

interface Parts {
  conversation: string;
  state: TeamState;
  draft: Draft;
  attachments: Attachments;
  recipients: ReturnType<typeof useRecipients>;
}

/** Sends the draft, once it is clear whom it is for and which question it answers, if any. */
export function useSend({ conversation, state, draft, attachments, recipients }: Parts) {
  const live = use(ConversationContext);
  const displayName = useDisplayName();
  const [held, setHeld] = useState<{ draft: string; when: When; words?: Addressed }>();
  const mayAnswer = (when: When): boolean => when === 'now' && !draft.noAnswer && !isServerCommand(draft.text);
  /** The question that the composer shows as the one being answered. */
  const answering = mayAnswer(draft.when ?? 'now') ? questionAnsweredBy(state, draft.to, 'now') : undefined;

  function deliver({ text, to }: Addressed, when: When, question?: Request): void {
    const { files } = attachments;
    setHeld(undefined);
    draft.field.current?.focus();
    draft.submit(async ({ id, attached }) => {
      await connection.request('send', {
        // Each upload gives new paths, so a message with files is never a repeat.
        id: files[0] ? undefined : `${id}-${when}`,
        conversation,
        to,
        when,
        // Never left out, or a question that arrives at this moment would take the message as its answer.
        answers: question?.message ?? null,
        ...(await withFiles(conversation, text, files, attached)),
      });
      attachments.remove(files);
      live.showLatest();
    });
  }

  function send(when: When, words = recipients.addressed): void {
    const open = words && mayAnswer(when) ? questionsFrom(state, words.to) : [];
    // Only a question that the composer showed beforehand is answered without asking.
    if (words && open.every((question) => question === answering)) deliver(words, when, open[0]);
    else setHeld({ draft: draft.id, when, words });
  }

  const askWhich = (words: Addressed): Choice => ({
    question: `Which question of ${displayName(words.to)} does this answer?`,
    options: [
      ...questionsFrom(state, words.to).map((question) => ({
        label: gistOf(question),
        pick: () => deliver(words, 'now', question),
      })),
      { label: 'None: send it as a message', pick: () => deliver(words, 'now') },
    ],
  });

  function choice(): Choice | undefined {
    // Changing the words takes the question away.
    if (held?.draft !== draft.id) return undefined;
    return held.words ? askWhich(held.words) : recipients.askWho((words) => send(held.when, words));
  }
  return { send, answering, choice: choice() };
}
