import { X } from 'lucide-react';
import type { ReactNode, SyntheticEvent } from 'react';
import { IconButton } from './button.tsx';
import { borrowFocus } from './focus.ts';

interface Props {
  title: string;
  /** What it shows cannot be had again, so a click outside does not close it. */
  precious?: boolean;
  onClose(): void;
  children: ReactNode;
}

function show(dialog: HTMLDialogElement): () => void {
  const giveBack = borrowFocus();
  dialog.showModal();
  dialog.querySelector('input')?.select();
  dialog.querySelector<HTMLElement>('input, select, textarea')?.focus();
  return giveBack;
}

/** Once a form has been typed in, a stray click outside must not throw it away. */
function keepOpen({ target, currentTarget }: SyntheticEvent): void {
  if ((target as Element).closest('form')) currentTarget.setAttribute('closedby', 'closerequest');
}

/** A modal that is open for as long as it is rendered. */
export function Dialog({ title, precious, onClose, children }: Props) {
  return (
    <dialog
      ref={show}
      aria-label={title}
      closedby={precious ? 'closerequest' : 'any'}
      onInput={keepOpen}
      onClose={(event) => event.target === event.currentTarget && onClose()}
      className="mx-auto mt-3 max-h-[calc(100dvh-1.5rem)] sm:mt-[12dvh] sm:max-h-[84dvh] w-[32rem] max-w-[calc(100vw-1.5rem)] rounded-xl border bg-raised p-5 text-base text-ink shadow-2xl backdrop:bg-[#0006]"
    >
      <header className="mb-3 flex items-center justify-between">
        <h2 className="min-w-0 font-semibold">{title}</h2>
        <IconButton icon={X} label="Close" onClick={(event) => event.currentTarget.closest('dialog')?.close()} />
      </header>
      {children}
    </dialog>
  );
}
