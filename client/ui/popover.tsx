import { Check, ChevronDown, type LucideIcon } from 'lucide-react';
import { type ComponentProps, type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from 'react';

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

/** Lets the up and down keys walk through what can be chosen inside an element. */
export function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey || event.nativeEvent.isComposing || (event.target as Element).matches('[type=number]'))
    return;
  event.preventDefault();
  const stops = Array.from(event.currentTarget.querySelectorAll<HTMLElement>('input, a, button:enabled'));
  stops.at((stops.indexOf(event.target as HTMLElement) + step) % stops.length)?.focus();
}

type ChipProps = Omit<Props, 'button'> & {
  icon: LucideIcon;
  value: string;
  /** Draws the eye to a choice that is not the usual one. */
  marked?: boolean;
  /** Warns of a choice that is dangerous. */
  risky?: boolean;
  /** On a phone, the icon alone. */
  terse?: boolean;
};

/** A small button that shows a choice, and opens the panel where it is made. */
export function Chip({ icon: Icon, value, marked, risky, terse, className = 'sm:w-80', ...popover }: ChipProps) {
  const look = marked ? 'bg-accent/12 text-accent' : 'text-muted hover:bg-wash hover:text-ink aria-expanded:bg-wash';
  return (
    <Popover
      {...popover}
      className={className}
      button={(props) => (
        <button
          type="button"
          aria-label={`${popover.label}: ${value}`}
          className={`flex h-7 max-w-52 items-center gap-1.5 rounded-md px-1.5 text-sm font-medium pointer-coarse:h-8 [&_svg]:size-3.5 ${terse ? 'max-sm:shrink-0' : ''} min-w-0 ${risky ? 'bg-warn/10 text-warn' : look}`}
          {...props}
        >
          <Icon />
          <span className={`truncate ${terse ? 'max-sm:hidden' : ''}`}>{value}</span>
          <ChevronDown className="opacity-60" />
        </button>
      )}
    />
  );
}

/** One of the choices in a popover. */
export function Option({
  chosen,
  hint,
  children,
  ...props
}: ComponentProps<'button'> & { chosen: boolean; hint?: string }) {
  return (
    <button
      type="button"
      data-closes
      aria-pressed={chosen}
      className="flex w-full items-start gap-2 rounded-md px-2 py-1.5 text-left text-sm hover:bg-wash"
      {...props}
    >
      <span className="min-w-0 flex-1">
        <span className="block font-medium">{children}</span>
        {hint && <span className="line-clamp-2 text-xs text-muted">{hint}</span>}
      </span>
      <Check className={`mt-px text-accent ${chosen ? '' : 'invisible'}`} />
    </button>
  );
}

export const PopoverHeading = ({ children }: { children: ReactNode }) => (
  <h2 className="mt-1 border-t px-2 pt-2 pb-1 text-xs font-medium text-muted first:mt-0 first:border-0 first:pt-1">
    {children}
  </h2>
);
