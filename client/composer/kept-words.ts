// Unsent words. A tab's own are in its sessionStorage. Each version is also in localStorage, under its id so that no tab
// writes over another's, for a tab that has none of its own to take up.
import { ownKey } from '../session/own-key.ts';

export interface Words {
  text: string;
  to: string;
  /** New with every change, and used for the `send`, so that sending again after a reload cannot say it twice. */
  id: string;
  /** It was taken out of the queue, and Enter puts it back there. */
  when?: 'after';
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
  if (now.text) localStorage.setItem(`${key} ${now.id}`, JSON.stringify(now));
}

export function forgetWords(conversation: string): void {
  for (const storage of [localStorage, sessionStorage])
    for (const key of Object.keys(storage)) if (key.startsWith(keyOf(conversation))) storage.removeItem(key);
}
