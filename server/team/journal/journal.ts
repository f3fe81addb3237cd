import type { Listing } from '../../../shared/api/conversations.ts';
import type { Entry, TeamEvent } from '../../../shared/protocol/events.ts';
import { USER } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { approvalsForUser, owedBy } from '../../../shared/state/team-queries.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Store, StoredEntry } from '../ports.ts';
import { Projections } from './projections.ts';
import { replay } from './replay.ts';

/** The most events that a load has to replay. */
const SNAPSHOT_EVERY = 1000;

export type CommittedEntry = Entry & StoredEntry;

export interface JournalListener {
  onCommit(entries: CommittedEntry[], listing: Listing): void;
  /** The projections are now ahead of the store, so this journal takes no more commits. */
  onFailure(error: Refusal): void;
}

/** One conversation's events, and the projections of them. An event applies at once and is stored with its neighbours. */
export class Journal {
  readonly projections = new Projections();
  private snapshotSeq = 0;
  private uncommitted: CommittedEntry[] = [];
  private lastCommit = Promise.resolve();
  private fault?: Refusal;

  constructor(
    readonly conversation: string,
    private readonly store: Store,
    private readonly listener: JournalListener,
  ) {}

  record(event: TeamEvent): void {
    const entry = { seq: this.projections.state.seq + 1, at: Date.now(), event, json: JSON.stringify(event) };
    this.projections.apply(entry);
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

  async load(): Promise<void> {
    const snapshot = await this.store.loadSnapshot(this.conversation);
    if (snapshot) this.projections.restore(snapshot);
    this.snapshotSeq = this.projections.state.seq;
    await replay(this.projections, this.store, this.conversation);
    this.takeSnapshotIfDue()();
  }

  /** Takes a snapshot of the projections now, if one is due, and returns how to save it once they are committed. */
  private takeSnapshotIfDue(): () => void {
    const { seq } = this.projections.state;
    if (seq - this.snapshotSeq < SNAPSHOT_EVERY) return () => {};
    this.snapshotSeq = seq;
    const snapshot = this.projections.snapshot();
    return () => void this.store.saveSnapshot(this.conversation, snapshot).catch(() => {});
  }

  private scheduleCommit(): void {
    // Waiting one turn of the event loop puts a whole decision, and whatever follows at once, in one commit.
    this.lastCommit = this.lastCommit.then(() => new Promise(setImmediate)).then(() => this.commit());
    this.lastCommit.catch(() => {}); // The listener hears of it.
  }

  private async commit(): Promise<void> {
    const entries = this.uncommitted;
    this.uncommitted = [];
    const { state } = this.projections;
    const listing = listingOf(this.conversation, state);
    const saveSnapshot = this.takeSnapshotIfDue();
    try {
      if (this.fault) throw this.fault;
      await this.store.append(listing, state.seq - entries.length, entries);
    } catch (error) {
      const failure =
        this.fault ?? new Refusal('storage', `Muster could not store the conversation: ${messageOf(error)}`);
      this.listener.onFailure(failure);
      throw failure;
    }
    this.listener.onCommit(entries, listing);
    saveSnapshot();
  }
}

export function listingOf(id: string, team: TeamState): Listing {
  const { title, workspace, state, paused: reason, demo, creator, shared, rewinds, at: updatedAt } = team;
  const requests = [
    ...approvalsForUser(team).map(({ approval }) => approval),
    ...owedBy(team, USER, 'question').map(({ message }) => message),
  ];
  const waiting = { needs: requests.length, ...(requests.length > 0 && { requests }) };
  return { id, title, workspace, state, reason, ...waiting, demo, creator, shared, rewinds: [...rewinds], updatedAt };
}
