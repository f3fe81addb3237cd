import { StaleJournal, type Store } from '../../team/ports.ts';
import type { Append } from './database.ts';
import type { Queries } from './queries.ts';

interface Waiter {
  append: Append;
  resolve(): void;
  reject(error: unknown): void;
}

/** The store's `append`. All that arrives during one sync of the disk shares the next. */
export function groupCommit({ appendAll }: Queries): Store['append'] {
  let waiting: Waiter[] = [];
  let committing = false;

  /** One append of each conversation, since a statement can change a row only once. */
  function takeGroup(): Waiter[] {
    const group = new Map<string, Waiter>();
    for (const waiter of waiting) if (!group.has(waiter.append.id)) group.set(waiter.append.id, waiter);
    waiting = waiting.filter((waiter) => group.get(waiter.append.id) !== waiter);
    return [...group.values()];
  }

  async function commitWaiting(): Promise<void> {
    committing = true;
    while (waiting.length > 0) {
      const group = takeGroup();
      try {
        const accepted = await appendAll(group.map(({ append }) => append));
        for (const [index, { append, resolve, reject }] of group.entries())
          if (accepted[index]) resolve();
          else reject(new StaleJournal(`it no longer ends at event ${append.expectedSeq}`));
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    committing = false;
  }

  return (listing, expectedSeq, stored) =>
    new Promise((resolve, reject) => {
      const entries: Append['entries'] = stored.map(({ at, json }) => [at, json]);
      const append = { id: listing.id, listing: JSON.stringify(listing), expectedSeq, entries };
      waiting.push({ append, resolve, reject });
      if (!committing) void commitWaiting();
    });
}
