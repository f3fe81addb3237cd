import { type ComponentProps, type ReactNode, useId } from 'react';

/** A text field under its label. */
export function Field({ label, hint, ...input }: ComponentProps<'input'> & { label: string; hint?: ReactNode }) {
  const id = useId();
  return (
    <div className="min-w-0 text-sm">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <input
        id={id}
        aria-describedby={hint ? `${id}-hint` : undefined}
        autoComplete="off"
        spellCheck={false}
        className="field mt-1 h-8"
        {...input}
      />
      {hint && (
        <p id={`${id}-hint`} className="mt-1 text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export const ErrorText = ({ children }: { children?: string }) =>
  children ? (
    <p role="alert" className="text-sm text-bad">
      {children}
    </p>
  ) : null;

/** A field of a form as text, or undefined if it is blank. */
export const textIn = (form: FormData, name: string): string | undefined =>
  String(form.get(name) ?? '').trim() || undefined;

export function numberIn(form: FormData, name: string): number | undefined {
  const text = textIn(form, name);
  return text === undefined ? undefined : Number(text);
}
