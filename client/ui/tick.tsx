import type { ComponentProps, ReactNode } from 'react';

type Props = Omit<ComponentProps<'input'>, 'onChange'> & { onChange?(on: boolean): void };

export const Tick = ({ title, onChange, children, ...input }: Props) => (
  <label title={title} className="flex min-w-0 items-center gap-2 py-1 text-sm has-disabled:text-muted">
    <input
      type="checkbox"
      className="size-4 shrink-0 accent-solid"
      onChange={({ target }) => onChange?.(target.checked)}
      {...input}
    />
    <span className="min-w-0 wrap-anywhere">{children}</span>
  </label>
);

export const Ticks = ({ title, hint, children }: { title: string; hint?: string; children: ReactNode }) => (
  <fieldset className="min-w-0 text-sm">
    <legend className="mb-0.5 font-medium">{title}</legend>
    {children}
    {hint && <p className="mt-1 text-xs text-muted">{hint}</p>}
  </fieldset>
);
