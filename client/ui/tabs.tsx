interface Props<Value> {
  label: string;
  value: Value;
  tabs: [value: Value, title: string, count?: number][];
  onChange(value: Value): void;
  className?: string;
}

/** A row of buttons, of which one is chosen. */
export function Tabs<Value extends string>({
  label,
  value,
  tabs,
  onChange,
  className = 'flex shrink-0',
}: Props<Value>) {
  return (
    <fieldset aria-label={label} className={className}>
      {tabs.map(([tab, title, count]) => (
        <button
          key={tab}
          type="button"
          aria-pressed={tab === value}
          onClick={() => onChange(tab)}
          className="relative flex h-7 items-center justify-center gap-1 rounded-md px-2 text-sm font-medium text-muted hover:text-ink aria-pressed:bg-wash aria-pressed:text-ink"
        >
          {title} {Boolean(count) && <span className="text-xs font-normal text-muted tabular-nums">{count}</span>}
        </button>
      ))}
    </fieldset>
  );
}
