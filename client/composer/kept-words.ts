// Unsent words. A tab's own are in its sessionStorage. Each version is also in localStorage, under its id so that no tab
// writes over another's, for a tab that has none of its own to take up.
import type { Mail } from '../../shared/protocol/records.ts';
import { ownKey } from '../session/own-key.ts';

/** What one `send` left waiting. A message to all has a copy for each agent, and they are changed together. */
export interface Queued extends Pick<Mail, 'message' | 'to' | 'text' | 'attachments' | 'person'> {
  copies: Pick<Mail, 'message' | 'to'>[];
}

export interface Words {
  text: string;
  to: string;
  /** New with every change, and used for the `send`, so that sending again after a reload cannot say it twice. */
  id: string;
  /** The queued message that this is an edit of, and those behind it. They are all out of the queue meanwhile. */
  editing?: { original: Queued; later: Queued[] };
  /** The questions that were open when the writer began. */
  questions?: Pick<Mail, 'message' | 'from'>[];
  /** The writer has said that it does not answer the open question. */
  noAnswer?: boolean;
  /** The workspace paths of the files that came back with a message that had been sent. */
  attached?: string[];
  /** The message that a rewind gave back, with the draft's recipient before that and how many rewinds there were. */
  rewound?: { seq: number; text: string; attachments: string[]; formerTo: string; rewinds: number };
}

const keyOf = (place: string): string => ownKey(`draft.${place}`);

export function keptWords(place: string): Words | undefined {
  const key = keyOf(place);
  const left = Object.keys(localStorage).find((other) => other.split(' ')[0] === key);
  const kept = sessionStorage.getItem(key) ?? (left && localStorage.getItem(left));
  return kept ? JSON.parse(kept) : undefined;
}

export function keepWords(place: string, before: Words, now: Words): void {
  const key = keyOf(place);
  for (const old of [key, `${key} ${before.id}`]) localStorage.removeItem(old);
  sessionStorage.setItem(key, JSON.stringify(now));
  if (now.text || now.editing) localStorage.setItem(`${key} ${now.id}`, JSON.stringify(now));
}

/** Removes and returns what this tab has typed in a conversation's cards, except in those that are `open`. */
export function takeCardWords(conversation: string, open: string[]): Words[] {
  const prefix = keyOf(`${conversation}.`);
  return Object.entries(sessionStorage)
    .filter(([key]) => key.startsWith(prefix) && !open.includes(key.slice(prefix.length)))
    .map(([key, kept]): Words => {
      const words = JSON.parse(kept);
      sessionStorage.removeItem(key);
      localStorage.removeItem(`${key} ${words.id}`);
      return words;
    })
    .filter(({ text }) => text.trim());
}

export function forgetWords(conversation: string): void {
  for (const storage of [localStorage, sessionStorage])
    for (const key of Object.keys(storage)) if (key.startsWith(keyOf(conversation))) storage.removeItem(key);
}
