/** The event at `seq` took the conversation back to how it stood after event `to`. */
export interface Rewind {
  seq: number;
  to: number;
}

/** The spans `(after, last]` of events that still count as of event `last`, oldest first. Undoing a rewind is one more. */
export function liveSpans(rewinds: readonly Rewind[], last: number): [after: number, last: number][] {
  const spans: [number, number][] = [];
  for (const { seq, to } of rewinds.toReversed()) {
    if (seq > last) continue;
    spans.unshift([seq - 1, last]);
    last = to;
  }
  return [[0, last], ...spans];
}
