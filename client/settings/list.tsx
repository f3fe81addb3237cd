import { Plus, X } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Button, IconButton } from '../ui/button.tsx';
import { ErrorText, NOT_BLANK, textIn } from '../ui/field.tsx';
import { useAction } from '../ui/use-action.ts';

interface ListProps {
  items: { key: string; text?: string }[];
  /** What one of them is called. */
  noun: string;
  /** The fields of a new one. */
  children: ReactNode;
  add(read: (field: string) => string): Promise<unknown>;
  remove?(key: string): Promise<unknown>;
}

/** Short values that can be removed, and a form that adds one. */
export function List({ items, noun, children, add, remove }: ListProps) {
  const { busy, error, run, submit } = useAction();
  return (
    <div className="space-y-2.5">
      {items.length > 0 && (
        <ul className="flex flex-wrap gap-1.5">
          {items.map(({ key, text = key }) => (
            <li key={key} className="flex max-w-full items-center rounded-md border bg-panel pl-2">
              <span className="code">{text}</span>
              <IconButton
                icon={X}
                label={`Remove ${key}`}
                disabled={busy}
                className="size-6! [&_svg]:size-3"
                onClick={() => run(async () => remove?.(key))}
              />
            </li>
          ))}
        </ul>
      )}
      <form
        onSubmit={(event) => {
          const form = event.currentTarget;
          submit((fields) => add((name) => textIn(fields, name) ?? '').then(() => form.reset()))(event);
        }}
        className="flex gap-2 max-sm:flex-wrap max-sm:[&>.field]:flex-[1_1_11rem]"
      >
        {children}
        <Button type="submit" aria-label={`Add ${noun}`} disabled={busy}>
          <Plus className="size-3.5" /> Add
        </Button>
      </form>
      <ErrorText>{error}</ErrorText>
    </div>
  );
}

/** A field of a `List`, whose placeholder is its only visible label. */
export const ListInput = ({ label, ...input }: ComponentProps<'input'> & { label: string }) => (
  <input
    aria-label={label}
    placeholder={label}
    required
    pattern={NOT_BLANK}
    autoComplete="off"
    spellCheck={false}
    className="field h-8"
    {...input}
  />
);
