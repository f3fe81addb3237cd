import { ArrowUp, AtSign, ListEnd, Square, Users } from 'lucide-react';
import { type KeyboardEvent, use, useEffect, useEffectEvent, useState } from 'react';
import { LEADER } from '../../shared/names.ts';
import type { Mail } from '../../shared/records.ts';
import type { TeamState } from '../../shared/team-state.ts';
import { RuleList } from '../attention/rule-list.tsx';
import { ConversationContext, useCommand, useLive } from '../conversation/context.ts';
import type { DraftRequest } from '../conversation/live-conversation.ts';
import { isYou } from '../people/you.ts';
import { connection } from '../session/session.ts';
import { isRunning } from '../team/activity.ts';
import { Avatar } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Spinner } from '../ui/marks.tsx';
import { Picker } from '../ui/picker.tsx';
import { PopoverHeading } from '../ui/popover.tsx';
import { AttachButton } from './attachment-list.tsx';
import { type Attachments, useAttachments, withFiles } from './attachments.ts';
import { commandCompletions, commandsOf, runCommand, useWorkflowCompletions } from './commands.tsx';
import { useCompletions } from './completions.tsx';
import { ComposerFrame } from './composer-frame.tsx';
import { canSend, type Draft } from './draft.ts';
import { DraftField } from './draft-field.tsx';
import { matching, splitMention } from './mentions.ts';
import { ModeChip } from './mode-chip.tsx';
import { Queue, QueueEditor, queuedIn } from './queue.tsx';
import { useSkillCompletions } from './skill-completions.tsx';

const hasMouse = matchMedia('(pointer: fine)').matches;

export function Composer({ conversation, state, draft }: { conversation: string; state: TeamState; draft: Draft }) {
  const displayName = useDisplayName();
  const command = useCommand();
  const commands = commandsOf(use(ConversationContext));
  const attachments = useAttachments(conversation);
  const [editing, setEditing] = useState<Mail>();
  useDraftRequests(conversation, draft, attachments);

  const recipients = [...state.agents, { name: 'all', state: 'Every agent gets a copy' }];
  const names = recipients.map(({ name }) => name);
  const queued = queuedIn(state);
  const running = isRunning(state);
  const { files } = attachments;
  const sendable = canSend(draft, attachments);
  const completions = useCompletions(draft.text, [
    ...commandCompletions(commands, draft),
    ...useWorkflowCompletions(state, draft),
    ...useSkillCompletions(draft, state.workspace),
    ...matching(draft.text, '@', recipients).map(({ name, state }) => ({
      label: displayName(name),
      hint: state,
      icon: name === 'all' ? <Users /> : <Avatar name={name} />,
      pick: () => draft.change({ to: name, text: '' }),
    })),
  ]);

  function send(when: 'now' | 'after'): void {
    if (!sendable || runCommand(commands, draft)) return;
    draft.submit(async ({ id, text, to }) => {
      const content = await withFiles(conversation, text, files);
      // Each upload gives new paths, so a message with files is never a repeat.
      await connection.request('send', {
        id: files[0] ? undefined : `${id}-${when}`,
        conversation,
        to,
        when,
        ...content,
      });
      attachments.remove(files);
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (completions.takeKey(event) || event.altKey) return;
    const action = {
      Escape: running && !event.repeat && (() => command('stop', {})),
      Backspace: !draft.text && (() => draft.change({ to: LEADER })),
      ArrowUp: !draft.text && (() => setEditing(queued.findLast(({ person }) => isYou(person)))),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <div className="column shrink-0 pb-3 sm:pb-4">
      <Queue queued={queued} onEdit={(mail) => setEditing(mail)} />
      <ComposerFrame attachments={attachments} error={draft.error}>
        {completions.list}
        <DraftField
          id="message"
          draft={draft}
          autoFocus={hasMouse}
          aria-label="Message"
          {...completions.fieldProps}
          placeholder={`${running ? 'Redirect the team' : 'Write a message'}${hasMouse ? ', @ a member, / for commands' : ''}`}
          onChange={({ target: { value } }) => draft.change(splitMention(value, names) ?? { text: value })}
          onKeyDown={onKeyDown}
          onEnter={(event) => send(event.altKey ? 'after' : 'now')}
          className="px-3.5 pt-3 pb-1 outline-none placeholder:truncate"
        />
        <div className="flex items-center gap-1 p-2">
          <AttachButton attachments={attachments} />
          <Picker
            icon={AtSign}
            label="Recipient"
            value={draft.to}
            options={[...new Set([...names, draft.to])].map((name) => [name, displayName(name)])}
            onChange={(to) => draft.change({ to })}
            marked={draft.to !== LEADER}
          />
          <Permissions state={state} />
          <span className="flex-1" />
          {(draft.sending || attachments.busy) && <Spinner />}
          {running && (
            <>
              <Button
                look="quiet"
                title="Deliver when the turn ends (Alt+Enter)"
                small
                disabled={!sendable}
                onClick={() => send('after')}
              >
                <ListEnd /> <span className="max-sm:sr-only">Queue</span>
              </Button>
              <IconButton
                icon={Square}
                look="plain"
                label="Stop (Esc)"
                className="mr-0.5 [&_svg]:size-3 [&_svg]:fill-current"
                onClick={() => command('stop', {})}
              />
            </>
          )}
          <IconButton
            icon={ArrowUp}
            look="primary"
            label={running ? 'Send now, interrupting' : 'Send'}
            disabled={!sendable}
            onClick={() => send('now')}
          />
        </div>
      </ComposerFrame>
      {editing && <QueueEditor conversation={conversation} mail={editing} onClose={() => setEditing(undefined)} />}
    </div>
  );
}

/** Takes up words that the page hands over, such as a rewound message, ahead of any that are already there. */
function useDraftRequests(conversation: string, draft: Draft, attachments: Attachments): void {
  const request = useLive((live) => live.draftRequest);
  const take = useEffectEvent(({ text, to, attachments: paths }: DraftRequest) => {
    draft.change({ to, text: [...new Set([text, draft.text])].filter(Boolean).join('\n\n') });
    if (paths?.length) attachments.takeBack(conversation, paths);
    draft.field.current?.focus();
  });
  useEffect(() => request && take(request), [request]);
}

function Permissions({ state: { permissions, rules } }: { state: TeamState }) {
  const command = useCommand();
  return (
    <ModeChip terse mode={permissions} onChange={(permissions) => command('configure', { permissions })}>
      {rules.length > 0 && (
        <>
          <PopoverHeading>Allowed for this conversation</PopoverHeading>
          <div className="space-y-2 px-2 pt-1 pb-2">
            <RuleList rules={rules} />
            <Button data-closes small className="w-full" onClick={() => command('configure', { forget: true })}>
              Forget these
            </Button>
          </div>
        </>
      )}
    </ModeChip>
  );
}
