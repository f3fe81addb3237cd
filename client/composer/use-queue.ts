import { USER } from '../../shared/protocol/names.ts';
import type { Refusal } from '../../shared/protocol/refusal.ts';
import { whyNotRevise } from '../../shared/protocol/rights.ts';
import { findAgent } from '../../shared/state/team-queries.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { you } from '../people/you.ts';
import { connection } from '../session/session.ts';
import { attempt } from '../ui/failure.tsx';
import type { Attachments } from './attachments.ts';
import type { Draft } from './draft.ts';
import type { Queued } from './kept-words.ts';

/** The messages that wait for a turn to end and that you may still change, the oldest first. */
function queuedIn(state: TeamState): Queued[] {
  const waiting = state.agents
    .flatMap(({ inbox }) => inbox)
    .filter(({ from, kind, urgency }) => from === USER && kind === 'user' && urgency === 'after')
    .filter((mail) => !whyNotRevise(you(), state, mail))
    .sort((a, b) => a.at - b.at);
  const bySend = new Map<string, Queued>();
  for (const { message, send, to, text, attachments, person } of waiting) {
    const key = send?.id ?? message;
    const copies = [...(bySend.get(key)?.copies ?? []), { message, to }];
    bySend.set(key, { message, text, attachments, person, copies, to: copies.length > 1 ? 'all' : to });
  }
  return [...bySend.values()];
}

/** Queues withdrawn messages again, in order, for the agents that were still to read them. A repeat adds nothing. */
export async function putBack(conversation: string, state: TeamState, messages: Queued[]): Promise<void> {
  for (const queued of messages) {
    const { text, attachments } = queued;
    const again = { conversation, text, attachments, when: 'after', keepPaused: true } as const;
    const copies = queued.copies.filter(({ to }) => findAgent(state, to));
    const isForAll = copies.length > 1 && copies.length === state.agents.length;
    for (const { message, to } of isForAll ? [queued] : copies)
      await connection.request('send', { ...again, id: `again-${message}`, to });
  }
}

export function useQueue(conversation: string, state: TeamState, draft: Draft, { files, remove }: Attachments) {
  const queued = queuedIn(state);
  const withdraw = ({ copies }: Queued) =>
    Promise.all(copies.map(({ message }) => connection.request('withdraw', { conversation, message })));

  /**
   * The message leaves the queue, so that its old words cannot go meanwhile, and becomes a draft. Its writer's later
   * messages leave with it, so that they cannot overtake it.
   */
  async function edit(original: Queued): Promise<void> {
    if (draft.editing || draft.text.trim() || files.length > 0 || draft.attached?.length)
      throw new Error('A queued message is edited in the message box. Send or clear what is there first.');
    const later = queued.slice(queued.indexOf(original) + 1).filter(({ person }) => person === original.person);
    // The draft comes first, so that a reload at any moment finds the words.
    const { text, to, attachments: attached } = original;
    draft.change({ text, to, attached, editing: { original, later } });
    draft.field.current?.focus();

    // The last leaves first, in case the turn ends halfway.
    const leaving = [original, ...later].reverse();
    const outcomes = await Promise.allSettled(leaving.map(withdraw));
    const taken = leaving.filter((_, place) => outcomes[place]?.status === 'fulfilled').reverse();
    const error: Refusal | undefined = outcomes.find((outcome) => outcome.status === 'rejected')?.reason;
    if (!error) return;
    if (taken[0] === original) return draft.change({ editing: { original, later: taken.slice(1) } });
    await putBack(conversation, state, taken);
    draft.change({ editing: undefined });
    const tooLate = 'That message has just been read. Its words are in the message box, if you want to correct them.';
    throw error.code === 'not_found' ? new Error(tooLate) : error;
  }

  function cancelEdit(): void {
    const { editing, sending } = draft;
    if (!editing || sending) return;
    draft.field.current?.focus();
    draft.submit(async () => {
      await putBack(conversation, state, [editing.original, ...editing.later]);
      remove(files);
    });
  }
  return {
    queued,
    held: draft.editing?.later ?? [],
    edit: (mail: Queued): void => attempt(edit(mail)),
    cancelEdit,
    withdraw: (mail: Queued): void => attempt(withdraw(mail)),
  };
}
