import { ChevronDown, type LucideIcon } from 'lucide-react';

interface Props {
  icon: LucideIcon;
  label: string;
  value: string;
  options: [value: string, label: string][];
  onChange(value: string): void;
  /** Draws the eye to a choice that is not the usual one. */
  marked?: boolean;
}

/** A chip with the system's own list lying unseen over it. */
export function Picker({ icon: Icon, label, value, options, onChange, marked }: Props) {
  const look = marked ? 'bg-accent/12 text-accent' : 'text-muted hover:bg-wash hover:text-ink';
  const chosen = options.find(([option]) => option === value)?.[1] ?? '';
  // Members of one role differ only in their number, so that is never what gets cut.
  const [stem, number] = chosen.split(/(?=_\d+$)/);
  return (
    <span
      className={`relative flex h-7 max-w-60 min-w-0 items-center pointer-coarse:h-11 gap-1.5 rounded-md px-1.5 text-sm font-medium outline-accent has-focus-visible:outline-2 [&_svg]:size-3.5 ${look}`}
    >
      <Icon />
      <span aria-hidden className="flex min-w-0">
        <span className="truncate">{stem}</span>
        <span className="shrink-0">{number}</span>
      </span>
      <ChevronDown />
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        className="absolute inset-0 w-full opacity-0"
      >
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </span>
  );
}
