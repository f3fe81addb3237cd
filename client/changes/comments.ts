// Comments on lines. This browser keeps them until they are sent.
import { use } from 'react';
import { LEADER } from '../../shared/protocol/names.ts';
import { findAgent } from '../../shared/state/team-queries.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { clip } from '../../shared/util/text.ts';
import { unlessFails } from '../../shared/util/unless-fails.ts';
import { ConversationContext } from '../conversation/context.ts';
import { ownKey } from '../session/own-key.ts';
import { createStore } from '../ui/store.ts';

const LONGEST_QUOTE = 300;

export interface Comment {
  id: string;
  path: string;
  /** `before` for a line that was removed. */
  side: 'before' | 'after';
  line: number;
  /** The line's text, by which it is found again after the file has changed. */
  code: string;
  /** Who wrote the line. */
  author?: string;
  text: string;
}

const keyOf = (conversation: string): string => ownKey(`comments:${conversation}`);
const stores = new Map<string, ReturnType<typeof createStore<{ comments: Comment[] }>>>();
const savedAt = (key: string): Comment[] | undefined =>
  unlessFails(() => JSON.parse(localStorage.getItem(key) ?? '[]'));

addEventListener('storage', ({ key }) => key && stores.get(key)?.set({ comments: savedAt(key) ?? [] }));

export function useComments() {
  const key = keyOf(use(ConversationContext).id);
  const store = stores.get(key) ?? createStore({ comments: savedAt(key) ?? [] });
  stores.set(key, store);
  function update(change: (comments: Comment[]) => Comment[]): void {
    const comments = change(store.get().comments);
    store.set({ comments });
    if (comments.length > 0) localStorage.setItem(key, JSON.stringify(comments));
    else localStorage.removeItem(key);
  }
  return {
    comments: store.use('comments'),
    add: (comment: Omit<Comment, 'id' | 'text'>) =>
      update((all) => [...all, { ...comment, id: Math.random().toString(36).slice(2), text: '' }]),
    edit: (id: string, text: string) => update((all) => all.map((each) => (each.id === id ? { ...each, text } : each))),
    remove: (...ids: string[]) => update((all) => all.filter(({ id }) => !ids.includes(id))),
  };
}

export const forgetComments = (conversation: string): void => localStorage.removeItem(keyOf(conversation));

/** The leader stands in for a member that has left, and for an isolated one, whose work is merged only for a task. */
export function recipientOf(state: TeamState, { author }: Comment): string {
  const agent = findAgent(state, author ?? LEADER);
  return agent && !agent.checkout ? agent.name : LEADER;
}

export const placeOf = ({ path, side, line }: Comment): string =>
  `${path}, ${side === 'before' ? 'removed line' : 'line'} ${line}`;

export function messageTo(recipient: string, comments: Comment[]): string {
  const parts = comments.map((comment) => {
    const { author, code, text } = comment;
    const by = author && author !== recipient ? `, by ${author}` : '';
    return `${placeOf(comment)}${by}:\n> ${clip(code.trim(), LONGEST_QUOTE)}\n${text.trim()}`;
  });
  return ['Please address these review comments.', ...parts].join('\n\n');
}
