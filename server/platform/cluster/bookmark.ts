import type { FeedFrame } from '../../../shared/protocol/frames.ts';

type Delta = Extract<FeedFrame, { type: 'delta' }>;

/** How far a viewer has got, so that a second subscription can carry on from the first with no gap and no repeat. */
export class Bookmark {
  /** A later subscription is catching up. */
  rejoining = false;
  /** The length of each draft, by round and channel. */
  private readonly drafts = new Map<number, Partial<Record<Delta['channel'], number>>>();
  /** The calls whose output has begun. */
  private readonly outputs = new Set<string>();

  constructor(
    /** The last event. */
    public seq: number | undefined,
    private readonly send: (frame: string) => void,
  ) {}

  pass(json: string): void {
    const frame: FeedFrame = JSON.parse(json);
    if (frame.type === 'delta') this.write(frame, json);
    else if (frame.type === 'output') {
      // Output has no offsets to trim by, and all of it comes with the call's result.
      if (!(this.rejoining && this.outputs.has(frame.call))) this.send(json);
      this.outputs.add(frame.call);
    } else {
      if (frame.type === 'event') this.note(frame);
      this.send(json);
    }
  }

  private note({ conversation, seq, event }: Extract<FeedFrame, { type: 'event' }>): void {
    this.seq = seq;
    if (event.type === 'tool.finished' && !event.job) this.outputs.delete(event.call);
    if (event.type === 'message.queued' && event.job) this.outputs.delete(event.job);
    if (event.type !== 'round.finished') return;
    const { agent, round, text } = event;
    // The viewer has kept up, so it is owed the round's text as deltas.
    if (this.rejoining && !event.discarded)
      this.write({ type: 'delta', conversation, agent, round, channel: 'text', offset: 0, text });
    this.drafts.delete(round);
  }

  /** Sends the part of a delta that is new. */
  private write(delta: Delta, json?: string): void {
    const { round, channel, offset, text } = delta;
    const draft = this.drafts.get(round) ?? {};
    const seen = draft[channel] ?? 0;
    if (offset + text.length <= seen) return;
    draft[channel] = offset + text.length;
    this.drafts.set(round, draft);
    if (json && offset >= seen) this.send(json);
    else this.send(JSON.stringify({ ...delta, offset: seen, text: text.slice(seen - offset) }));
  }
}
