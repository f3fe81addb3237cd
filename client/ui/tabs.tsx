import type { LucideIcon } from 'lucide-react';

interface Props<Value> {
  label: string;
  value: Value;
  /** One with an icon shows its title only while it is chosen. */
  tabs: [value: Value, title: string, count?: number, icon?: LucideIcon][];
  onChange(value: Value): void;
}

/** A row of buttons, of which one is chosen. */
export function Tabs<Value extends string>({ label, value, tabs, onChange }: Props<Value>) {
  return (
    <fieldset aria-label={label} className="flex shrink-0">
      {tabs.map(([tab, title, count, Icon]) => (
        <button
          key={tab}
          type="button"
          title={Icon && title}
          aria-pressed={tab === value}
          onClick={() => onChange(tab)}
          className="relative flex h-7 items-center justify-center gap-1 rounded-md px-2 text-sm font-medium text-muted hover:text-ink aria-pressed:bg-wash aria-pressed:text-ink"
        >
          {Icon && tab !== value && <Icon />}
          <span className={Icon && tab !== value ? 'sr-only' : ''}>{title}</span>{' '}
          {Boolean(count) && <span className="text-xs font-normal text-muted tabular-nums">{count}</span>}
        </button>
      ))}
    </fieldset>
  );
}
