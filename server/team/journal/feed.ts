import type { Channel, FeedFrame } from '../../../shared/protocol/frames.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import type { Show } from '../../../shared/protocol/withheld.ts';
import type { Store, StoredEntry } from '../ports.ts';
import type { CommittedEntry } from './journal.ts';
import { readPages } from './replay.ts';

export interface Viewer {
  /** Takes one frame as JSON. */
  send(frame: string): void;
  /** Resolves when the viewer has room for more. */
  ready(): Promise<void>;
  /** Ends a viewer that has fallen too far behind. It can resume by `seq`. */
  drop(): void;
}

export type Draft = Record<Channel, string> & { agent: string; round: number };
type Fields<Frame> = Frame extends FeedFrame ? Omit<Frame, 'conversation'> : never;

const OUTPUT_KEPT = 8000;

/** What a conversation's viewers see: its committed events, and the work in progress that is not yet history. */
export class Feed {
  /** The last committed event. */
  seq = 0;
  private readonly followers = new Set<(frame: string, entry?: StoredEntry) => void>();
  private readonly drafts = new Map<number, Draft>();
  private readonly outputs = new Map<string, string>();
  private problem?: string;

  constructor(
    private readonly conversation: string,
    private readonly store: Store,
  ) {}

  get isWatched(): boolean {
    return this.followers.size > 0;
  }

  /** Sends every event past `after`, then the work in progress, then live frames until `signal` aborts. */
  async follow(viewer: Viewer, after: number, signal: AbortSignal, show: Show): Promise<void> {
    if (signal.aborted) return;
    // Live frames wait here while the stored ones are read.
    let held: string[] | undefined = this.inProgress();
    let heldLength = 0;
    const follower = (common: string, entry?: StoredEntry): void => {
      const shown = entry && show(entry);
      const frame = shown && shown !== entry ? this.eventFrame(shown) : common;
      if (!held) viewer.send(frame);
      else if (heldLength > INPUT_LIMITS.backlogBytes) viewer.drop();
      else {
        held.push(frame);
        heldLength += frame.length;
      }
    };
    this.followers.add(follower);
    signal.addEventListener('abort', () => this.followers.delete(follower));

    for await (const page of readPages(this.store, this.conversation, after, this.seq)) {
      if (signal.aborted) return;
      for (const entry of page) viewer.send(this.eventFrame(show(entry)));
      await viewer.ready();
    }
    if (!signal.aborted) for (const frame of held) viewer.send(frame);
    held = undefined;
  }

  publish(entries: CommittedEntry[]): void {
    this.problem = undefined;
    for (const entry of entries) {
      const { event } = entry;
      if (event.type === 'round.finished') this.drafts.delete(event.round);
      if (event.type === 'tool.finished' && !event.job) this.outputs.delete(event.call);
      if (event.type === 'message.queued' && event.job) this.outputs.delete(event.job);
      this.seq = entry.seq;
      if (this.isWatched) this.broadcast(this.eventFrame(entry), entry);
    }
  }

  /** Moves to a journal that was just loaded. A commit that was reported as failed may have been stored all the same. */
  async catchUp(seq: number): Promise<void> {
    if (this.isWatched)
      for await (const page of readPages(this.store, this.conversation, this.seq, seq))
        this.publish(page.map((entry) => ({ ...entry, event: JSON.parse(entry.json) })));
    this.seq = seq;
  }

  write(draft: Draft, channel: Channel, text: string): void {
    if (this.isWatched) this.broadcast(this.deltaFrame(draft, channel, text));
    draft[channel] += text;
    this.drafts.set(draft.round, draft);
  }

  output(call: string, text: string): void {
    this.outputs.set(call, (this.outputOf(call) + text).slice(-OUTPUT_KEPT));
    this.broadcast(this.frame({ type: 'output', call, text }));
  }

  /** The latest output of a running command. */
  outputOf(call: string): string {
    return this.outputs.get(call) ?? '';
  }

  report(message: string): void {
    if (message === this.problem) return;
    this.problem = message;
    this.broadcast(this.frame({ type: 'problem', message }));
  }

  frame(fields: Fields<FeedFrame>): string {
    return JSON.stringify({ conversation: this.conversation, ...fields });
  }

  private inProgress(): string[] {
    const frames: Fields<FeedFrame>[] = [];
    for (const { agent, round, ...texts } of this.drafts.values())
      for (const channel of ['reasoning', 'text', 'tool'] as const)
        if (texts[channel]) frames.push({ type: 'delta', agent, round, channel, offset: 0, text: texts[channel] });
    for (const [call, text] of this.outputs) frames.push({ type: 'output', call, text });
    if (this.problem) frames.push({ type: 'problem', message: this.problem });
    return frames.map((fields) => this.frame(fields));
  }

  /** Written out, because there is one for every token. */
  private deltaFrame(draft: Draft, channel: Channel, text: string): string {
    const place = `"round":${draft.round},"channel":"${channel}","offset":${draft[channel].length}`;
    return `{"type":"delta","conversation":"${this.conversation}","agent":${JSON.stringify(draft.agent)},${place},"text":${JSON.stringify(text)}}`;
  }

  private eventFrame({ seq, at, json }: StoredEntry): string {
    return `{"type":"event","conversation":"${this.conversation}","seq":${seq},"at":${at},"event":${json}}`;
  }

  private broadcast(frame: string, entry?: StoredEntry): void {
    for (const follower of this.followers) follower(frame, entry);
  }
}
