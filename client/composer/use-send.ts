import { use, useState } from 'react';
import { hasMention } from '../../shared/client/mentions.ts';
import { questionAnsweredBy, questionsFrom } from '../../shared/state/team-queries.ts';
import type { Request, TeamState } from '../../shared/state/team-state.ts';
import { ConversationContext } from '../conversation/context.ts';
import { connection } from '../session/session.ts';
import { useDisplayName } from '../team/naming.tsx';
import { gistOf } from '../ui/format.ts';
import { type Attachments, withFiles } from './attachments.ts';
import type { Choice } from './choice.tsx';
import { isServerCommand, type SlashCommand } from './commands.tsx';
import type { Draft } from './draft.ts';
import type { Addressed, useRecipients } from './recipients.tsx';
import { putBack } from './use-queue.ts';

export type When = 'now' | 'after';

interface Parts {
  conversation: string;
  state: TeamState;
  draft: Draft;
  attachments: Attachments;
  recipients: ReturnType<typeof useRecipients>;
  commands: SlashCommand[];
}

/** Sends the draft, once it is clear whom it is for and which question it answers, if any. */
export function useSend({ conversation, state, draft, attachments, recipients, commands }: Parts) {
  const live = use(ConversationContext);
  const displayName = useDisplayName();
  const [held, setHeld] = useState<{ draft: string; when: When; words?: Addressed }>();
  const canAnswer = !draft.editing && !isServerCommand(commands, draft.text);

  /** Whether to ask what these words answer: a guess could use up a question that they were not meant for. */
  function isInDoubt({ text, to }: Addressed): boolean {
    const open = questionsFrom(state, to);
    const atFirst = draft.questions?.filter(({ from }) => from === to) ?? [];
    if (!open[0]) return atFirst.length > 0;
    return open.length > 1 || atFirst.length > 1 || open[0].message !== atFirst[0]?.message || hasMention(text);
  }
  /** The question that the composer shows, and that Enter answers unless the writer has said otherwise. */
  const question =
    canAnswer && !(draft.text && isInDoubt(draft)) ? questionAnsweredBy(state, draft.to, 'now') : undefined;
  const answering = draft.noAnswer ? undefined : question;

  function deliver({ text, to }: Addressed, when: When, answered?: Request): void {
    const { files } = attachments;
    setHeld(undefined);
    draft.field.current?.focus();
    draft.submit(async ({ id, attached, editing }) => {
      await connection.request('send', {
        // Each upload gives new paths, so a message with files is never a repeat.
        id: files[0] ? undefined : `${id}-${when}`,
        conversation,
        to,
        when,
        keepPaused: editing && when === 'after',
        // Never left out, or a question that arrives at this moment would take the message as its answer.
        answers: answered?.message ?? null,
        ...(await withFiles(conversation, text, files, attached)),
      });
      await putBack(conversation, state, editing?.later ?? []);
      attachments.remove(files);
      live.showLatest();
    });
  }

  function send(when: When, words = recipients.addressed): void {
    const isPlain = when === 'after' || !canAnswer || draft.noAnswer;
    const open = words && questionsFrom(state, words.to)[0];
    if (words && isPlain) deliver(words, when);
    // Only a question that the composer showed beforehand is answered without asking.
    else if (words && !isInDoubt(words) && (!open || open === answering)) deliver(words, when, open);
    else setHeld({ draft: draft.id, when, words });
  }

  function askWhich(words: Addressed): Choice {
    const open = questionsFrom(state, words.to);
    const asker = displayName(words.to);
    const plainly = () => deliver(words, 'now');
    if (open.length === 0)
      return {
        question: `The question of ${asker} was closed while you wrote.`,
        options: [{ label: 'Send it as a message', pick: plainly }],
      };
    const several = open.length > 1;
    return {
      question: several ? `Which question of ${asker} does this answer?` : `Does this answer the question of ${asker}?`,
      options: [
        ...open.map((one) => ({
          label: `${several ? '' : 'It answers: '}${gistOf(one.text)}`,
          pick: () => deliver(words, 'now', one),
        })),
        { label: `${several ? 'None' : 'No'}: send it as a message`, pick: plainly },
      ],
    };
  }

  function choice(): Choice | undefined {
    // Changing the words takes the question away.
    if (held?.draft !== draft.id) return undefined;
    return held.words ? askWhich(held.words) : recipients.askWho((words) => send(held.when, words));
  }
  return { send, question, answering, choice: choice() };
}
