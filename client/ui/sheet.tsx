import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './button.tsx';
import { borrowFocus } from './focus.ts';

interface Props {
  label: string;
  heading: ReactNode;
  /** It takes the whole window. */
  wide?: boolean;
  onClose(): void;
  children: ReactNode;
}

function show(dialog: HTMLDialogElement): () => void {
  const giveBack = borrowFocus();
  dialog.showModal();
  dialog.focus();
  return giveBack;
}

/** A modal as tall as the window, for what needs more room than the dock has. It is open while it is rendered. */
export function Sheet({ label, heading, wide, onClose, children }: Props) {
  return (
    <dialog
      ref={show}
      aria-label={label}
      closedby="any"
      tabIndex={-1}
      onClose={(event) => event.target === event.currentTarget && onClose()}
      className={`ml-auto h-dvh max-h-none ${wide ? 'w-screen backdrop:hidden' : 'w-[52rem] shadow-2xl backdrop:bg-[#0006] sm:border-l'} max-w-full flex-col bg-page text-ink outline-none open:flex`}
    >
      <header className="flex h-12 shrink-0 items-center gap-2 border-b pr-3 pl-4 text-sm sm:pl-6">
        {heading}
        <IconButton icon={X} label="Close" onClick={(event) => event.currentTarget.closest('dialog')?.close()} />
      </header>
      {children}
    </dialog>
  );
}
