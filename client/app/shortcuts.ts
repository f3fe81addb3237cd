import { youAreAtLeast } from '../people/you.ts';
import { session } from '../session/session.ts';
import { closeOverlays, layout, openDialog } from './layout.ts';
import { goTo, goToPage, linkTo } from './route.ts';

/** `Mod` is ⌘ on Apple's keyboards and Ctrl on others. */
const SHORTCUTS = [
  { keys: 'Mod+K', does: 'Search', run: () => openDialog('search') },
  { keys: 'Mod+Shift+O', does: 'New conversation', forOperators: true, run: () => goTo() },
  { keys: 'Mod+I', does: 'Inbox', forOperators: true, run: () => goToPage('inbox') },
  { keys: 'Mod+,', does: 'Settings', run: () => goToPage('settings') },
  {
    keys: 'Mod+J',
    does: 'Go to the message box',
    forOperators: true,
    run: () => document.getElementById('message')?.focus(),
  },
  { keys: 'Alt+ArrowUp', does: 'Previous conversation', run: () => step(-1) },
  { keys: 'Alt+ArrowDown', does: 'Next conversation', run: () => step(1) },
  { keys: 'Mod+/', does: 'Keyboard shortcuts', run: () => openDialog('shortcuts') },
];

export const yourShortcuts = () => SHORTCUTS.filter(({ forOperators }) => !forOperators || youAreAtLeast('operator'));

const APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);
const SIGNS: Record<string, string> = {
  Mod: APPLE ? '⌘' : 'Ctrl',
  Alt: APPLE ? '⌥' : 'Alt',
  ArrowUp: '↑',
  ArrowDown: '↓',
};

/** The keys as this keyboard prints them. */
export const keyCaps = (keys: string): string[] => keys.split('+').map((key) => SIGNS[key] ?? key);

export function onShortcut(event: KeyboardEvent): void {
  // A dialog that was opened from a drawer takes the first Escape.
  if (event.key === 'Escape' && layout.get().drawer && !document.querySelector(':modal')) closeOverlays();
  const mod = APPLE ? event.metaKey : event.ctrlKey;
  if (!mod && !event.altKey) return;
  // Some layouts need Shift to type a sign.
  const shift = event.shiftKey && /^\w/.test(event.key);
  const pressed = [mod && 'Mod', event.altKey && 'Alt', shift && 'Shift', event.key].filter(Boolean).join('+');
  const shortcut = yourShortcuts().find(({ keys }) => keys.toLowerCase() === pressed.toLowerCase());
  if (!shortcut) return;
  event.preventDefault();
  closeOverlays();
  shortcut.run();
}

function step(by: number): void {
  const { conversations } = session.get();
  const next = conversations[conversations.findIndex(({ id }) => location.hash.startsWith(linkTo(id))) + by];
  if (next) goTo(next.id);
}
