import type { ReactNode } from 'react';

interface Props {
  checked: boolean;
  disabled?: boolean;
  title?: string;
  onChange(on: boolean): void;
  children: ReactNode;
}

export const Tick = ({ title, onChange, children, ...input }: Props) => (
  <label title={title} className="flex h-7 min-w-0 items-center gap-2 has-disabled:text-muted">
    <input
      type="checkbox"
      className="size-4 shrink-0 accent-solid"
      onChange={({ target }) => onChange(target.checked)}
      {...input}
    />
    <span className="truncate">{children}</span>
  </label>
);

export const Ticks = ({ title, hint, children }: { title: string; hint?: string; children: ReactNode }) => (
  <fieldset className="min-w-0 text-sm">
    <legend className="mb-0.5 font-medium">{title}</legend>
    {children}
    {hint && <p className="mt-1 text-xs text-muted">{hint}</p>}
  </fieldset>
);
