import type { ComponentProps, KeyboardEvent } from 'react';
import type { Draft } from './draft.ts';

type Props = ComponentProps<'textarea'> & { draft: Draft; onEnter(event: KeyboardEvent): void };

// Safari ends the composition before it reports the key, and marks that key only by this code.
const isComposing = (event: KeyboardEvent): boolean => event.nativeEvent.isComposing || event.keyCode === 229;

/** The Enter that submits, and not one that breaks a line or confirms an input method's choice. */
export const isEnter = (event: KeyboardEvent): boolean =>
  event.key === 'Enter' && !event.shiftKey && !isComposing(event);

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
