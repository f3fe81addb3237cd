// Unsent files. Those of all tabs are in IndexedDB, and a tab's sessionStorage says which are its own.
import { del, get, update } from 'idb-keyval';
import { ownKey } from '../session/own-key.ts';

const keyOf = (place: string): string => ownKey(`files.${place}`);
const markOf = ({ name, size, lastModified }: File): string => `${size} ${lastModified} ${name}`;

/** A tab that has had none of its own takes up those that others left. */
export async function keptFiles(place: string): Promise<File[]> {
  const own: string[] | null = JSON.parse(sessionStorage.getItem(keyOf(place)) ?? 'null');
  return ((await get<File[]>(keyOf(place))) ?? []).filter((file) => own?.includes(markOf(file)) ?? true);
}

export function keepFiles(place: string, before: File[], now: File[]): Promise<void> {
  const own = [...before, ...now].map(markOf);
  sessionStorage.setItem(keyOf(place), JSON.stringify(now.map(markOf)));
  return update<File[]>(keyOf(place), (all = []) => [...all.filter((file) => !own.includes(markOf(file))), ...now]);
}

export const forgetFiles = (place: string): Promise<void> => del(keyOf(place));
