import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelRequest } from '../../team/ports.ts';

const LONGEST_WAIT_MS = 5000;

/**
 * A provider's cache holds a prompt only once the reply to it has begun. So of members who start together with the same
 * prompt, one goes first, and the others pay for a read where each would have paid for a write.
 *
 * Gives a function to await before a request. What that gives is to be called when the reply begins or fails.
 */
export function createCacheWarming(): (request: ModelRequest, signal: AbortSignal) => Promise<() => void> {
  const warming = new Map<string, Promise<void>>();
  const nothing = (): void => {};
  return async ({ system, messages, urgent }, signal) => {
    if (messages.length > 1 || urgent) return nothing;
    const first = warming.get(system);
    if (first) {
      await Promise.race([first, sleep(LONGEST_WAIT_MS, undefined, { signal, ref: false })]);
      return nothing;
    }
    let release = nothing;
    const begun = new Promise<void>((resolve) => {
      release = resolve;
    });
    warming.set(system, begun);
    void begun.then(() => warming.delete(system));
    return release;
  };
}
