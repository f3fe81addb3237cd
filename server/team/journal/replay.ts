import type { Entry } from '../../../shared/protocol/events.ts';
import type { Show } from '../../../shared/protocol/withheld.ts';
import { liveSpans, type Rewind } from '../../../shared/state/rewinds.ts';
import type { Store, StoredEntry } from '../ports.ts';
import { Projections } from './projections.ts';

const READ_SIZE = 1000;

type Reader = Pick<Store, 'read'>;

/** The store as one person reads a conversation in it. */
export const readingAs = (show: Show, store: Reader): Reader => ({
  read: async (...page) => (await store.read(...page)).map(show),
});

export const parseEntry = ({ seq, at, json }: StoredEntry): Entry => ({ seq, at, event: JSON.parse(json) });

/** Gives a projection the entries that it has not had. Several callers may do so at once. */
export async function catchUp(
  projection: { seq: number; apply(entry: Entry): void },
  store: Reader,
  conversation: string,
): Promise<void> {
  for await (const page of readPages(store, conversation, projection.seq))
    for (const entry of page) if (entry.seq > projection.seq) projection.apply(parseEntry(entry));
}

/** The entries that follow `after`, up to and including `last`. */
export async function* readPages(
  store: Reader,
  conversation: string,
  after = 0,
  last = Infinity,
): AsyncGenerator<StoredEntry[]> {
  const read = async () => (after < last ? store.read(conversation, after, Math.min(READ_SIZE, last - after)) : []);
  let page = await read();
  while (page.length > 0) {
    after += page.length;
    // The store reads on while this page is used. If the reader leaves early, nobody needs to hear of a failure.
    const next = read();
    next.catch(() => {});
    yield page;
    page = await next;
  }
}

export async function readEntries(store: Reader, conversation: string, after: number, last: number): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const page of readPages(store, conversation, after, last)) entries.push(...page.map(parseEntry));
  return entries;
}

/** The agents as they stood after event `last`. Events that a rewind had undone by then are left out. */
export async function projectAt(
  store: Reader,
  conversation: string,
  rewinds: readonly Rewind[],
  last: number,
): Promise<Projections> {
  const past = new Projections();
  for (const span of liveSpans(rewinds, last))
    for await (const page of readPages(store, conversation, ...span))
      for (const entry of page) past.apply(parseEntry(entry));
  return past;
}

/** Brings `projections` up to the end of the stored journal. */
export async function replay(projections: Projections, store: Reader, conversation: string): Promise<void> {
  const { state } = projections;
  let rewound = false;
  for await (const page of readPages(store, conversation, state.seq))
    for (const entry of page.map(parseEntry)) {
      rewound ||= entry.event.type === 'conversation.rewound';
      projections.apply(entry);
    }
  if (rewound) await forgetRewound(projections, store, conversation);
}

/** Histories cannot go backwards, so after a rewind they are made again from the events that still count. */
export async function forgetRewound(projections: Projections, store: Reader, conversation: string): Promise<void> {
  const { state } = projections;
  const live = await projectAt(store, conversation, state.rewinds, state.seq);
  projections.adopt(live);
  // The rewinds that an earlier Muster stored do not say what the title went back to.
  if (!state.renamed) state.title = live.state.title;
}
