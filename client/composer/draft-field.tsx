import type { ComponentProps, KeyboardEvent } from 'react';
import { isComposing, isEnter } from '../ui/keys.ts';
import type { Draft } from './draft.ts';

type Props = ComponentProps<'textarea'> & { draft: Draft; onEnter(event: KeyboardEvent): void };

/** A field that grows with its text. Enter submits, unless `onKeyDown` took the key or an input method is using it. */
export function DraftField({ draft, onEnter, onKeyDown, className, ...props }: Props) {
  return (
    <textarea
      ref={draft.field}
      rows={1}
      value={draft.text}
      onChange={(event) => draft.change({ text: event.target.value })}
      onKeyDown={(event) => {
        if (isComposing(event)) return;
        onKeyDown?.(event);
        if (event.defaultPrevented || !isEnter(event)) return;
        event.preventDefault();
        onEnter(event);
      }}
      className={`block max-h-[30dvh] w-full resize-none field-sizing-content ${className}`}
      {...props}
    />
  );
}
