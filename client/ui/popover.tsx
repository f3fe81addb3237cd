import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { moveFocus } from './keys.ts';

interface Props {
  label: string;
  /** Draws the button that opens it. */
  button(props: { popoverTarget: string; 'aria-expanded': boolean }): ReactNode;
  /** The edge of the button that it lines up with. */
  align?: 'start' | 'end';
  className?: string;
  children: ReactNode;
}

const AREAS = { start: 'sm:[position-area:bottom_span-right]', end: 'sm:[position-area:bottom_span-left]' };

/** A panel beside its button, wherever it fits, or a sheet on a phone. A click on anything marked `data-closes` closes it. */
export function Popover({ label, button, align = 'start', className = '', children }: Props) {
  const id = useId();
  const panel = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const find = (selector: string) => panel.current?.querySelector<HTMLElement>(selector);
    if (open) (find('[aria-pressed=true]') ?? find('input, button'))?.focus();
  }, [open]);
  return (
    <>
      {button({ popoverTarget: id, 'aria-expanded': open })}
      <div
        ref={panel}
        id={id}
        role="dialog"
        aria-label={label}
        popover="auto"
        onToggle={(event) => setOpen(event.newState === 'open')}
        onKeyDown={moveFocus}
        onClick={({ target }) => (target as Element).closest('[data-closes]') && panel.current?.hidePopover()}
        className={`popover ${AREAS[align]} ${open ? '' : 'invisible'} ${className}`}
      >
        {open && children}
      </div>
    </>
  );
}

export const PopoverHeading = ({ children }: { children: ReactNode }) => (
  <h2 className="mt-1 border-t px-2 pt-2 pb-1 text-xs font-medium text-muted first:mt-0 first:border-0 first:pt-1">
    {children}
  </h2>
);
