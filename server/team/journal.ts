import type { Listing } from '../../shared/api.ts';
import { applyEvent, emptyState } from '../../shared/apply-event.ts';
import type { Entry, TeamEvent } from '../../shared/events.ts';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import { Contexts } from './contexts.ts';
import { LoopGuards } from './loop-guards.ts';
import type { Store, StoredEntry } from './ports.ts';

export type CommittedEntry = Entry & StoredEntry;

export interface JournalListener {
  onCommit(entries: CommittedEntry[], listing: Listing): void;
  /** The projections are now ahead of the store, so this journal takes no more commits. */
  onFailure(error: Refusal): void;
}

/** One conversation's events, and the projections of them. An event applies at once and is stored with its neighbours. */
export class Journal {
  readonly state = emptyState();
  readonly contexts = new Contexts();
  readonly guards = new LoopGuards();
  /** The first message that each `send` made, by the command's id. */
  readonly sends = new Map<string, { digest: string; message: string }>();

  private uncommitted: CommittedEntry[] = [];
  private lastCommit = Promise.resolve();
  private fault?: Refusal;

  constructor(
    readonly conversation: string,
    private readonly store: Store,
    private readonly listener: JournalListener,
  ) {}

  record(event: TeamEvent, at = Date.now()): void {
    const entry = { seq: this.state.seq + 1, at, event, json: JSON.stringify(event) };
    this.apply(entry);
    if (this.uncommitted.push(entry) === 1) this.scheduleCommit();
  }

  /** Gives up what is not yet committed, because a fault has left the projections in doubt. */
  abandon(fault: unknown): void {
    this.fault = new Refusal('internal', `Muster met an internal fault in this conversation: ${messageOf(fault)}`);
    this.scheduleCommit();
  }

  /** Resolves when all that was recorded so far is durable. Effects, replies and broadcasts wait for this. */
  committed(): Promise<void> {
    return this.lastCommit;
  }

  async replay(): Promise<void> {
    for await (const page of readPages(this.store, this.conversation))
      for (const { seq, at, json } of page) this.apply({ seq, at, event: JSON.parse(json) });
  }

  private apply(entry: Entry): void {
    const { event } = entry;
    // These two see the state from before the event, which still holds the mail or call that it closes.
    this.contexts.apply(this.state, event);
    this.guards.apply(this.state, event);
    if (event.type === 'message.queued' && event.send && !this.sends.has(event.send.id))
      this.sends.set(event.send.id, { digest: event.send.digest, message: event.message });
    applyEvent(this.state, entry);
  }

  private scheduleCommit(): void {
    // Waiting one turn of the event loop puts a whole decision, and whatever follows at once, in one commit.
    this.lastCommit = this.lastCommit.then(() => new Promise(setImmediate)).then(() => this.commit());
    this.lastCommit.catch(() => {}); // The listener hears of it.
  }

  private async commit(): Promise<void> {
    const entries = this.uncommitted;
    this.uncommitted = [];
    const { seq, title, workspace, state, demo, at } = this.state;
    const listing = { id: this.conversation, title, workspace, state, demo, updatedAt: at };
    try {
      if (this.fault) throw this.fault;
      await this.store.append(listing, seq - entries.length, entries);
    } catch (error) {
      const failure =
        this.fault ?? new Refusal('storage', `Muster could not store the conversation: ${messageOf(error)}`);
      this.listener.onFailure(failure);
      throw failure;
    }
    this.listener.onCommit(entries, listing);
  }
}

const READ_SIZE = 1000;

/** The entries that follow `after`, up to and including `last`. */
export async function* readPages(
  store: Store,
  conversation: string,
  after = 0,
  last = Infinity,
): AsyncGenerator<StoredEntry[]> {
  while (after < last) {
    const page = await store.read(conversation, after, Math.min(READ_SIZE, last - after));
    if (page.length === 0) return;
    yield page;
    after += page.length;
  }
}
