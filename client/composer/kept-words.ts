// Unsent words. A tab's own are in its sessionStorage. Each version is also in localStorage, under its id so that no tab
// writes over another's, for a tab that has none of its own to take up.
import { ownKey } from '../session/own-key.ts';

export interface Words {
  text: string;
  to: string;
  /** New with every change, and used for the `send`, so that sending again after a reload cannot say it twice. */
  id: string;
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
