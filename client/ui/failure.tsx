import { CircleAlert, X } from 'lucide-react';
import { createPortal } from 'react-dom';
import { messageOf } from '../../shared/util/text.ts';
import { IconButton } from './button.tsx';
import { holdPress } from './press-once.ts';
import { createStore } from './store.ts';

const failure = createStore({ message: '' });

/** Runs an action that has no place of its own for an error. */
export function attempt(action: Promise<unknown>): void {
  holdPress(action);
  failure.set({ message: '' });
  action.catch((error) => failure.set({ message: messageOf(error) }));
}

export function FailureToast() {
  const message = failure.use('message');
  if (!message) return null;
  // A modal covers the rest of the page, and puts it out of reach.
  const place = [...document.querySelectorAll(':modal')].at(-1) ?? document.body;
  return createPortal(
    <div
      role="alert"
      className="fixed inset-x-3 top-14 z-40 mx-auto flex w-fit max-w-[min(32rem,100vw-1.5rem)] items-center gap-2.5 rounded-lg border bg-raised py-1.5 pr-1.5 pl-3 text-sm shadow-lg"
    >
      <CircleAlert className="text-bad" />
      <span className="min-w-0">{message}</span>
      <IconButton icon={X} label="Close error" onClick={() => failure.set({ message: '' })} />
    </div>,
    place,
  );
}
