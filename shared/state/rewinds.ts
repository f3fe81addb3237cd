/** The event at `seq` took the conversation back to how it stood after event `to`. */
export interface Rewind {
  seq: number;
  to: number;
}

/** The events that follow `after`, up to and including `last`. */
export type Span = [after: number, last: number];

/** The spans of events that still count as of event `last`, oldest first. Undoing a rewind is one more. */
export function liveSpans(rewinds: readonly Rewind[], last: number): Span[] {
  const spans: Span[] = [];
  for (const { seq, to } of rewinds.toReversed()) {
    if (seq > last) continue;
    spans.unshift([seq - 1, last]);
    last = to;
  }
  return [[0, last], ...spans];
}

/** The spans of events that are rewound now: the gaps between those that still count. */
export function rewoundSpans(rewinds: readonly Rewind[]): Span[] {
  const live = liveSpans(rewinds, Infinity);
  return live.slice(1).map(([after], index) => [live[index]?.[1] ?? 0, after]);
}

export const isWithin = (spans: readonly Span[], seq: number): boolean =>
  spans.some(([after, last]) => seq > after && seq <= last);
