import { Check, ChevronDown, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Popover } from './popover.tsx';

type ChipProps = Omit<ComponentProps<typeof Popover>, 'button'> & {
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
          className={`flex h-7 max-w-52 items-center gap-1.5 rounded-md px-1.5 text-sm font-medium [&_svg]:size-3.5 ${terse ? 'max-sm:shrink-0' : ''} min-w-0 ${risky ? 'bg-warn/10 text-warn' : look}`}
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
