import type { ComponentProps } from 'react';
import { Field, NOT_BLANK } from '../ui/field.tsx';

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
      pattern={NOT_BLANK}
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
