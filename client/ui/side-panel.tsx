import type { ReactNode } from 'react';
import { borrowFocus } from './focus.ts';

const SIDES = {
  left: { panel: 'left-0 w-64 border-r md:static md:flex', scrim: 'md:hidden' },
  right: { panel: 'right-0 w-76 max-sm:pointer-coarse:w-[88vw] border-l xl:static xl:flex', scrim: 'xl:hidden' },
};

interface Props {
  side: keyof typeof SIDES;
  label: string;
  open: boolean;
  onClose(): void;
  children: ReactNode;
}

/** The keyboard follows a drawer in, and comes back when it closes. */
function takeFocus(drawer: HTMLElement): () => void {
  const giveBack = borrowFocus();
  drawer.focus();
  return () => {
    if (drawer.contains(document.activeElement)) (document.activeElement as HTMLElement).blur();
    giveBack();
  };
}

/** A column on a wide screen, and a drawer on a narrow one. It stays while it holds a dialog, which would vanish with it. */
export function SidePanel({ side, label, open, onClose, children }: Props) {
  const { panel, scrim } = SIDES[side];
  return (
    <>
      {open && (
        <button
          type="button"
          aria-label={`Close ${label}`}
          onClick={onClose}
          className={`fixed inset-0 z-20 bg-[#0006] ${scrim}`}
        />
      )}
      <aside
        ref={open ? takeFocus : undefined}
        tabIndex={-1}
        aria-label={label}
        className={`fixed inset-y-0 z-30 outline-none shrink-0 flex-col bg-panel ${open ? 'flex' : 'hidden has-[:modal]:flex'} ${panel}`}
      >
        {children}
      </aside>
    </>
  );
}
