import { setFlagsFromString } from 'node:v8';

/**
 * Keeps V8's heap near what is alive. A round lasts too long to die young, so a larger young generation saves little
 * work, and by default dead rounds may fill three times the live heap before they are collected.
 * Call it after the start, because Node's own modules load more slowly once any flag has changed.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=100');
}
