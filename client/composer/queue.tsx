import { ListEnd, Pencil, X } from 'lucide-react';
import { USER } from '../../shared/protocol/names.ts';
import type { Mail } from '../../shared/protocol/records.ts';
import type { Refusal } from '../../shared/protocol/refusal.ts';
import { whyNotRevise } from '../../shared/protocol/rights.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { you } from '../people/you.ts';
import { connection } from '../session/session.ts';
import { Name } from '../team/identity.tsx';
import { IconButton } from '../ui/button.tsx';
import { attempt } from '../ui/failure.tsx';
import type { Attachments } from './attachments.ts';
import type { Draft } from './draft.ts';

/** What one `send` left waiting. A message to all has a copy for each agent, and they are changed together. */
type Queued = Mail & { copies: string[] };

/** The messages that wait for a turn to end and that you may still change, the oldest first. */
function queuedIn(state: TeamState): Queued[] {
  const waiting = state.agents
    .flatMap(({ inbox }) => inbox)
    .filter(({ from, kind, urgency }) => from === USER && kind === 'user' && urgency === 'after')
    .filter((mail) => !whyNotRevise(you(), state, mail))
    .sort((a, b) => a.at - b.at);
  const bySend = new Map<string, Queued>();
  for (const mail of waiting) {
    const key = mail.send?.id ?? mail.message;
    const copies = [...(bySend.get(key)?.copies ?? []), mail.message];
    bySend.set(key, { ...mail, copies, to: copies.length > 1 ? 'all' : mail.to });
  }
  return [...bySend.values()];
}

export function useQueue(conversation: string, state: TeamState, draft: Draft, { files }: Attachments) {
  const withdraw = ({ copies }: Queued) =>
    Promise.all(copies.map((message) => connection.request('withdraw', { conversation, message })));

  /** The message leaves the queue, so that its old words cannot go meanwhile, and becomes a draft like any other. */
  async function edit(mail: Queued): Promise<void> {
    if (draft.text.trim() || files.length > 0 || draft.attached?.length)
      throw new Error('A queued message is edited in the message box. Send or clear what is there first.');
    // The draft comes first, so that a reload at any moment finds the words.
    draft.change({ text: mail.text, to: mail.to, attached: mail.attachments, when: 'after' });
    draft.field.current?.focus();
    await withdraw(mail).catch((error: Refusal) => {
      draft.change({ when: undefined });
      const tooLate = 'That message has just been read. Its words are in the message box, if you want to correct them.';
      throw error.code === 'not_found' ? new Error(tooLate) : error;
    });
  }
  return {
    queued: queuedIn(state),
    edit: (mail: Queued): void => attempt(edit(mail)),
    withdraw: (mail: Queued): void => attempt(withdraw(mail)),
  };
}

/** They stay in reach here while a busy feed carries them out of sight. */
export function Queue({ queued, edit, withdraw }: ReturnType<typeof useQueue>) {
  if (queued.length === 0) return null;
  return (
    <ul
      aria-label="Queued messages"
      className="mx-2.5 max-h-28 divide-y overflow-y-auto rounded-t-lg border border-b-0 bg-panel"
    >
      {queued.map((mail) => (
        <li key={mail.message} className="flex items-center gap-2 py-0.5 pr-1 pl-2.5 text-sm">
          <ListEnd className="size-3.5 text-muted" />
          <span className="flex max-w-1/2 shrink-0">
            <Name name={mail.to} />
          </span>
          <span className="min-w-0 flex-1 truncate text-muted">{mail.text}</span>
          <span className="flex">
            <IconButton
              icon={Pencil}
              label="Edit queued message"
              className="[&_svg]:size-3.5"
              onClick={() => edit(mail)}
            />
            <IconButton icon={X} label="Withdraw queued message" onClick={() => withdraw(mail)} />
          </span>
        </li>
      ))}
    </ul>
  );
}
