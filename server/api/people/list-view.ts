import type { Listing } from '../../../shared/api/conversations.ts';
import type { ListFrame } from '../../../shared/protocol/frames.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { isOwner, maySee } from '../../../shared/protocol/rights.ts';
import type { Signals } from '../../platform/signals.ts';
import type { Store } from '../../team/ports.ts';

export const visibleTo = async (by: Person, store: Pick<Store, 'list'>): Promise<Listing[]> =>
  (await store.list()).filter((listing) => maySee(by, listing));

/** Passes on changes to the list as one person sees it, in which a conversation that is unshared is deleted. */
export async function watchList(
  { store, signals }: { store: Pick<Store, 'list'>; signals: Signals },
  by: Person,
  send: (frame: ListFrame) => void,
  until: AbortSignal,
): Promise<void> {
  const known = new Set<string>();
  function filter(frame: ListFrame): void {
    const { conversation } = frame;
    if (frame.type === 'listed' && maySee(by, frame.listing)) {
      known.add(conversation);
      send(frame);
    } else if (known.delete(conversation)) send({ type: 'deleted', conversation });
  }

  // Frames wait here while the list is read.
  let waiting: ListFrame[] | undefined = [];
  function listener(frame: ListFrame): void {
    if (isOwner(by)) send(frame);
    else if (waiting) waiting.push(frame);
    else filter(frame);
  }
  if (until.aborted) return;
  signals.on('list', listener);
  until.addEventListener('abort', () => signals.off('list', listener));
  if (isOwner(by)) return;
  try {
    for (const { id } of await visibleTo(by, store)) known.add(id);
  } finally {
    waiting.forEach(filter);
    waiting = undefined;
  }
}
