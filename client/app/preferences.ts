import { createStore } from '../ui/store.ts';

interface Preferences {
  theme: 'system' | 'light' | 'dark';
  notifications: boolean;
}

const KEY = 'muster.preferences';
const read = (): Preferences => ({
  theme: 'system',
  notifications: false,
  ...JSON.parse(localStorage.getItem(KEY) ?? '{}'),
});

/** What belongs to this browser rather than to the server. */
export const preferences = createStore(read());

export function applyPreferences(): void {
  preferences.set(read());
  document.documentElement.dataset.theme = preferences.get().theme;
}

export function prefer(change: Partial<Preferences>): void {
  localStorage.setItem(KEY, JSON.stringify({ ...read(), ...change }));
  applyPreferences();
}
