import { ChevronRight } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId } from 'react';
import { Field } from '../ui/field.tsx';
import { Select } from './controls.tsx';

export function SelectField({ label, ...select }: ComponentProps<typeof Select> & { label: string }) {
  const id = useId();
  return (
    <div className="text-sm">
      <label htmlFor={id} className="mb-1 block font-medium">
        {label}
      </label>
      <Select id={id} {...select} />
    </div>
  );
}

export function LinesField({ label, ...area }: ComponentProps<'textarea'> & { label: string }) {
  const id = useId();
  return (
    <div className="text-sm">
      <label htmlFor={id} className="mb-1 block font-medium">
        {label}
      </label>
      <textarea
        id={id}
        spellCheck={false}
        className="field code block min-h-14 resize-none field-sizing-content"
        {...area}
      />
    </div>
  );
}

/** The server never gives a secret back, only the name of a variable that holds one. */
export const isVariable = (secret: string): boolean => secret.startsWith('$');

export function KeyField({
  saved,
  variable,
  placeholder,
  ...input
}: ComponentProps<'input'> & { saved?: boolean; variable?: string }) {
  return (
    <Field
      label="API key"
      name="apiKey"
      type={variable ? 'text' : 'password'}
      defaultValue={variable}
      placeholder={saved ? 'Saved. Type another to replace it.' : placeholder}
      hint={
        <>
          Kept in a file that only you can read. {'$'}
          {'{NAME}'} takes it from a variable instead.
        </>
      }
      {...input}
    />
  );
}

/** Fields that most people leave alone. They are part of the form even while it is closed. */
export const More = ({ startsOpen, children }: { startsOpen?: boolean; children: ReactNode }) => (
  <details open={startsOpen} className="group">
    <summary className="flex w-fit list-none items-center gap-1 rounded text-sm text-muted hover:text-ink">
      More <ChevronRight className="size-3.5 transition-transform group-open:rotate-90" />
    </summary>
    <div className="mt-3 space-y-3">{children}</div>
  </details>
);
