import type { FileChange } from '../../shared/api/changes.ts';
import type { Entry } from '../../shared/protocol/events.ts';
import type { Channel, FeedFrame } from '../../shared/protocol/frames.ts';
import { PAGE_SIZE } from '../../shared/protocol/limits.ts';
import type { Mail } from '../../shared/protocol/records.ts';
import { applyEvent } from '../../shared/state/apply-event.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { extendTranscript, liveEntries, transcriptOf } from '../../shared/transcript/transcript.ts';
import { closeOverlays, layout } from '../app/layout.ts';
import { goTo } from '../app/route.ts';
import type { Filter } from '../feed/story.ts';
import { connection } from '../session/session.ts';
import { assignHues } from '../team/hues.ts';

/** `at` is when the latest of it arrived. */
export type RoundDraft = Partial<Record<Channel, string>> & { at: number };

export type Pane = 'agents' | 'tasks' | 'workflow' | 'changes' | 'commands' | 'results' | 'timeline';

/** How much of a running command's output is kept. */
const OUTPUT_TAIL = 50_000;

const isWithheld = ({ event }: Entry): boolean => event.type === 'event.withheld';

/** A message for the composer to take up. Its attachments are paths in the workspace. */
export type DraftRequest = Pick<Mail, 'text' | 'to' | 'attachments'> & {
  /** The message's `seq`, if a rewind gave it back. */
  rewound?: number;
};

/** By conversation, words that its composer takes up when it opens. */
export const handedOver = new Map<string, DraftRequest>();

/** One conversation as this page knows it. Frames are applied as they come, and views hear of it once a frame. */
export class LiveConversation {
  state?: TeamState;
  transcript = transcriptOf([]);
  /** Rounds in progress by number, and the live output of commands by call. */
  readonly drafts = new Map<number, RoundDraft>();
  readonly outputs = new Map<string, string>();
  /** The backlog has arrived. */
  ready = false;
  problem?: string;
  /** Who has it open. */
  presence?: { people: string[]; count: number };
  /** Why the conversation cannot be shown. */
  error?: string;
  /** What the dock shows, and whether the timeline is open. */
  pane: Exclude<Pane, 'timeline'> = 'agents';
  timeline = false;
  /** What narrows the feed, while its search bar is open. */
  filter?: Filter;
  /** The entry that the feed goes to. Each request is a new object. */
  mark?: { seq: number };
  /** What lies over the page: an agent, the rewind to just before an entry, or a workspace file. */
  inspected?: { agent: string; seq?: number };
  rewinding?: { seq: number; message?: DraftRequest };
  previewed?: { path: string; kind?: FileChange['kind']; line?: number };
  /** Whether the sheet of costs is open. */
  costs = false;
  /** Each member's colour. */
  readonly hues = new Map<string, number>();
  /** Words for the composer to take up, such as a rewound message. */
  draftRequest?: DraftRequest;
  /** Counts every change but tokens and output, because `state` and `transcript` change in place. */
  revision = 0;

  private loading?: Promise<void>;
  private frame?: number;
  private readonly listeners = new Set<() => void>();

  constructor(readonly id: string) {
    this.draftRequest = handedOver.get(id);
    handedOver.delete(id);
  }

  /** Follows the conversation until the returned function is called. */
  follow(): () => void {
    return connection.subscribe(this.id, {
      onFrames: (frames) => {
        for (const frame of frames) this.apply(frame);
        this.announce();
      },
      onReset: () => {
        this.drafts.clear();
        this.outputs.clear();
        this.change({ problem: undefined });
      },
      onLive: () => {
        if (this.state) assignHues(this.hues, this.state, this.transcript.entries);
        this.change({ ready: true, error: undefined });
        void this.fetchRestored();
      },
      onError: ({ message }) => this.change({ error: message }),
    });
  }

  readonly listen = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  readonly openPane = (pane: Pane): void => {
    this.change(pane === 'timeline' ? { timeline: true } : { pane });
    // On a wide screen the dock is always there, and a drawer would only take the next Escape.
    if (pane !== 'timeline' && !matchMedia('(width >= 80rem)').matches) layout.set({ drawer: 'team' });
  };

  get firstSeq(): number {
    return this.transcript.entries[0]?.seq ?? 1;
  }

  /** Takes the feed, and the address bar, to an entry. */
  show(seq: number): void {
    this.change({ mark: { seq }, filter: undefined, inspected: undefined });
    goTo(this.id, seq);
  }

  /** Takes the feed to its end, where it follows what comes. */
  showLatest(): void {
    this.change({ mark: { seq: Number.POSITIVE_INFINITY } });
  }

  /** Clears the way to the composer, and addresses its draft to an agent. */
  writeTo(agent: string): void {
    closeOverlays();
    this.change({ inspected: undefined, draftRequest: { text: '', to: agent } });
  }

  /** Doubles the history, so that rebuilding the transcript each time costs no more in all than twice the last. */
  loadOlder(): Promise<void> {
    return this.loadBackTo(this.firstSeq - Math.max(this.transcript.entries.length, PAGE_SIZE));
  }

  /** Adds pages of history until the entry `seq` is here. */
  async loadBackTo(seq: number): Promise<void> {
    while (this.loading) await this.loading;
    if (this.firstSeq <= Math.max(seq, 1)) return;
    this.loading = this.fetchBackTo(Math.max(seq, 1)).finally(() => {
      this.loading = undefined;
    });
    await this.loading;
  }

  /** The entries from `seq` up to `before`, in whole pages. */
  private async fetchEntries(seq: number, before: number): Promise<Entry[]> {
    const pages = [];
    while (before > seq) {
      const { entries } = await connection.request('history', { conversation: this.id, before });
      pages.unshift(entries);
      before = entries[0]?.seq ?? 0;
    }
    return pages.flat();
  }

  private async fetchBackTo(seq: number): Promise<void> {
    const older = await this.fetchEntries(seq, this.firstSeq);
    // Later entries may speak of calls and messages that only now are known, so the transcript starts again.
    this.change({ transcript: transcriptOf([...older, ...this.transcript.entries]) });
    void this.fetchRestored();
  }

  /** An undo brings back events that were withheld from this reader while they were rewound. */
  private async fetchRestored(): Promise<void> {
    const { entries } = this.transcript;
    const first = liveEntries(entries).find(isWithheld);
    if (!first) return;
    // If the connection drops, this runs again when it is back.
    const fetched = await this.fetchEntries(first.seq, this.firstSeq + entries.length).catch(() => []);
    const restored = new Map(fetched.filter((entry) => !isWithheld(entry)).map((entry) => [entry.seq, entry]));
    this.change({ transcript: transcriptOf(this.transcript.entries.map((entry) => restored.get(entry.seq) ?? entry)) });
  }

  private apply(frame: FeedFrame): void {
    if (frame.type === 'delta') {
      const draft = this.drafts.get(frame.round);
      const text = (draft?.[frame.channel] ?? '') + frame.text;
      this.drafts.set(frame.round, { ...draft, [frame.channel]: text, at: Date.now() });
    } else if (frame.type === 'output') {
      this.outputs.set(frame.call, ((this.outputs.get(frame.call) ?? '') + frame.text).slice(-OUTPUT_TAIL));
    } else if (frame.type === 'snapshot') this.change({ state: frame.state });
    else if (frame.type === 'problem') this.change({ problem: frame.message });
    else if (frame.type === 'presence') this.change({ presence: frame });
    else this.append(frame);
  }

  private append(entry: Entry): void {
    const { seq, event } = entry;
    extendTranscript(this.transcript, entry);
    if (this.state && seq > this.state.seq) applyEvent(this.state, entry);
    if (event.type === 'agent.spawned' && this.ready && this.state) assignHues(this.hues, this.state, [entry]);
    if (event.type === 'message.queued' && event.job) this.outputs.delete(event.job);
    if (event.type === 'conversation.rewound' && this.ready) void this.fetchRestored();
    if (event.type === 'round.finished') this.drafts.delete(event.round);
    if (event.type === 'tool.finished' && !event.job) this.outputs.delete(event.call);
    this.change({ problem: undefined });
  }

  change(fields: Partial<LiveConversation>): void {
    Object.assign(this, fields);
    this.revision++;
    this.announce();
  }

  private announce(): void {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      for (const listener of this.listeners) listener();
    });
  }
}
