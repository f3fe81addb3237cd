import type { KeyboardEvent } from 'react';

// Safari ends the composition before it reports the key, and marks that key only by this code.
export const isComposing = (event: KeyboardEvent): boolean => event.nativeEvent.isComposing || event.keyCode === 229;

/** The Enter that submits, and not one that breaks a line or confirms an input method's choice. */
export const isEnter = (event: KeyboardEvent): boolean =>
  event.key === 'Enter' && !event.shiftKey && !isComposing(event);

/** Lets the up and down keys walk through what can be chosen inside an element. */
export function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey || event.nativeEvent.isComposing || (event.target as Element).matches('[type=number]'))
    return;
  event.preventDefault();
  const stops = Array.from(event.currentTarget.querySelectorAll<HTMLElement>('input, a, button:enabled'));
  stops.at((stops.indexOf(event.target as HTMLElement) + step) % stops.length)?.focus();
}
