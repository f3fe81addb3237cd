import { Dialog } from '../ui/dialog.tsx';
import { closeOverlays } from './layout.ts';
import { keyCaps, SHORTCUTS } from './shortcuts.ts';

const GROUPS = {
  Anywhere: SHORTCUTS,
  'In the message box': [
    { keys: 'Enter', does: 'Send now, interrupting' },
    { keys: 'Alt+Enter', does: 'Queue until the turn ends' },
    { keys: 'Shift+Enter', does: 'New line' },
    { keys: 'ArrowUp', does: 'Edit the last queued message' },
    { keys: 'Esc', does: 'Stop the team' },
    { keys: '@', does: 'Choose a recipient' },
    { keys: '/', does: 'Run a command' },
  ],
};

export function ShortcutsDialog() {
  return (
    <Dialog title="Keyboard shortcuts" onClose={closeOverlays}>
      {Object.entries(GROUPS).map(([title, shortcuts]) => (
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
