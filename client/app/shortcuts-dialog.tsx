import { youAreAtLeast } from '../people/you.ts';
import { Dialog } from '../ui/dialog.tsx';
import { closeOverlays } from './layout.ts';
import { keyCaps, yourShortcuts } from './shortcuts.ts';

const WRITING = [
  { keys: 'Enter', does: 'Send now, interrupting' },
  { keys: 'Alt+Enter', does: 'Queue until the turn ends' },
  { keys: 'Shift+Enter', does: 'New line' },
  { keys: 'ArrowUp', does: 'Edit the last queued message' },
  { keys: 'Esc', does: 'Stop the team, or cancel an edit' },
  { keys: '@', does: 'Choose a recipient' },
  { keys: '/', does: 'Run a command' },
];

export default function ShortcutsDialog() {
  const groups = { Anywhere: yourShortcuts(), ...(youAreAtLeast('operator') && { 'In the message box': WRITING }) };
  return (
    <Dialog title="Keyboard shortcuts" onClose={closeOverlays}>
      {Object.entries(groups).map(([title, shortcuts]) => (
        <section key={title} className="mt-3">
          <h3 className="mb-1 text-xs font-medium text-muted">{title}</h3>
          <dl className="text-sm">
            {shortcuts.map(({ keys, does }) => (
              <div key={keys} className="flex h-7 items-center justify-between gap-3">
                <dt>{does}</dt>
                <dd className="flex gap-1">
                  {keyCaps(keys).map((cap) => (
                    <kbd
                      key={cap}
                      className="min-w-5 rounded border bg-panel px-1.5 text-center font-sans text-xs leading-5"
                    >
                      {cap}
                    </kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </Dialog>
  );
}
