import { ArrowUp, ListEnd, Square } from 'lucide-react';
import { type KeyboardEvent, use } from 'react';
import { LEADER, USER } from '../../shared/protocol/names.ts';
import { owedBy } from '../../shared/state/team-queries.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { ConversationContext, useCommand } from '../conversation/context.ts';
import { isYou } from '../people/you.ts';
import { isRunning } from '../team/activity.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Spinner } from '../ui/marks.tsx';
import { AttachButton } from './attachment-list.tsx';
import { canSend, useAttachments } from './attachments.ts';
import { useWordsOfClosedCards } from './card-words.ts';
import { ChoicePanel } from './choice.tsx';
import {
  commandCompletions,
  commandsOf,
  runCommand,
  useOfferedCommands,
  useWorkflowCompletions,
  withOffered,
} from './commands.tsx';
import { useCompletions } from './completions.tsx';
import { ComposerFrame } from './composer-frame.tsx';
import { useDraft } from './draft.ts';
import { DraftField } from './draft-field.tsx';
import { DraftNote } from './draft-note.tsx';
import { useDraftRequests } from './draft-requests.ts';
import { useFileCompletions } from './file-completions.tsx';
import { Permissions } from './permissions.tsx';
import { Queue } from './queue.tsx';
import { useRecipients } from './recipients.tsx';
import { useSkillCompletions } from './skill-completions.tsx';
import { useQueue } from './use-queue.ts';
import { useSend, type When } from './use-send.ts';

const hasMouse = matchMedia('(pointer: fine)').matches;

export function Composer({ conversation, state }: { conversation: string; state: TeamState }) {
  const draft = useDraft(conversation, () => ({
    questions: owedBy(state, USER, 'question').map(({ message, from }) => ({ message, from })),
  }));
  const command = useCommand();
  const commands = withOffered(commandsOf(use(ConversationContext)), useOfferedCommands(draft, state.workspace));
  const attachments = useAttachments(conversation, draft);
  const recipients = useRecipients(state, draft);
  const queue = useQueue(conversation, state, draft, attachments);
  const { send, question, answering, choice } = useSend({
    conversation,
    state,
    draft,
    attachments,
    recipients,
    commands,
  });
  useDraftRequests(state, draft);
  useWordsOfClosedCards(conversation, state, draft);

  const running = isRunning(state);
  const usually: When = draft.editing ? 'after' : 'now';
  const sendable = canSend(draft, attachments);
  const completions = useCompletions(draft.text, [
    ...commandCompletions(commands, draft),
    ...useWorkflowCompletions(state, draft),
    ...useSkillCompletions(draft, state.workspace),
    ...recipients.completions,
    ...useFileCompletions(
      draft,
      attachments,
      (query) => `conversations/${conversation}/files?${new URLSearchParams({ query })}`,
    ),
  ]);

  function submit(when: When): void {
    if (sendable && !runCommand(commands, draft)) send(when);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (completions.takeKey(event) || event.altKey) return;
    const latest = queue.queued.findLast(({ person }) => isYou(person));
    const stop = running && (() => command('stop', {}));
    const action = {
      Escape: !event.repeat && (draft.editing ? queue.cancelEdit : stop),
      Backspace: !draft.text && !draft.editing && (() => draft.change({ to: LEADER, noAnswer: undefined })),
      ArrowUp: !draft.text && latest && (() => queue.edit(latest)),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  const purpose = answering ? 'Answer' : running ? 'Redirect the team' : 'Write a message';
  const sendNow = answering ? 'Send as the answer' : running ? 'Send now, interrupting' : 'Send';
  return (
    <div className="column shrink-0 pb-3 sm:pb-4">
      <Queue {...queue} />
      <ComposerFrame attachments={attachments} error={draft.error}>
        {completions.list}
        <DraftNote draft={draft} question={question} onCancelEdit={queue.cancelEdit} />
        <DraftField
          id="message"
          draft={draft}
          autoFocus={hasMouse}
          aria-label="Message"
          aria-describedby={question || draft.editing ? 'draft-note' : undefined}
          {...completions.fieldProps}
          placeholder={`${purpose}${hasMouse ? ', @ a member or file, / for commands' : ''}`}
          onChange={({ target }) => recipients.type(target.value)}
          onKeyDown={onKeyDown}
          onEnter={(event) => submit(event.altKey ? 'after' : usually)}
          className="px-3.5 pt-3 pb-1 outline-none placeholder:truncate"
        />
        {choice && <ChoicePanel {...choice} />}
        <div className="flex flex-wrap items-center p-1 sm:gap-1 sm:p-2">
          <AttachButton attachments={attachments} />
          {/* On a phone a member's name has a line of its own, since it would not fit beside the buttons. */}
          <div
            className={`flex min-w-0 ${draft.to === LEADER ? 'max-w-max flex-1' : 'max-sm:order-first max-sm:basis-full max-sm:px-1.5'}`}
          >
            {recipients.chip}
          </div>
          <Permissions state={state} />
          <div className="ml-auto flex items-center gap-1">
            {(draft.sending || attachments.busy) && <Spinner />}
            {running && !draft.editing && (
              <Button
                look="quiet"
                title="Deliver when the turn ends (Alt+Enter)"
                small
                disabled={!sendable}
                onClick={() => submit('after')}
              >
                <ListEnd className="max-sm:hidden" /> Queue
              </Button>
            )}
            {running && (
              <IconButton
                icon={Square}
                look="plain"
                label={draft.editing ? 'Stop' : 'Stop (Esc)'}
                className="sm:mr-0.5 [&_svg]:size-3 [&_svg]:fill-current"
                onClick={() => command('stop', {})}
              />
            )}
            <IconButton
              icon={ArrowUp}
              look="primary"
              label={draft.editing ? 'Queue it again' : sendNow}
              disabled={!sendable}
              onClick={() => submit(usually)}
            />
          </div>
        </div>
      </ComposerFrame>
    </div>
  );
}
