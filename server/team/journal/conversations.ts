import { customAlphabet } from 'nanoid';
import type { Listing } from '../../../shared/api/conversations.ts';
import type { Entry, TeamEvent, Terms } from '../../../shared/protocol/events.ts';
import type { ListFrame } from '../../../shared/protocol/frames.ts';
import { PAGE_SIZE } from '../../../shared/protocol/limits.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { shownTo } from '../../../shared/protocol/withheld.ts';
import { requireModel, requireRole, spawning } from '../loop/members.ts';
import type { StoredEntry } from '../ports.ts';
import type { Team } from '../team.ts';
import type { World } from '../world.ts';
import { Conversation, type Lease, noSuchConversation } from './conversation.ts';
import type { Viewer } from './feed.ts';
import { listingOf } from './journal.ts';
import { Projections } from './projections.ts';
import { forgetRewound } from './replay.ts';
import { hasUnfinishedWork } from './rewind.ts';

/** Lower case only, because an id also names files. */
const newId = customAlphabet('0123456789abcdefghijklmnopqrstuvwxyz', 16);
const SWEEP_MS = 5000;

export const isAtWork = ({ state }: Listing): boolean => state === 'working' || state === 'needs_user';

/** Where there are several servers, a conversation is in the memory of one at a time. */
export interface Placement {
  /** Refuses a conversation that this server does not hold. */
  leaseOf(conversation: string): Lease;
  onRelease(conversation: string): void;
}

interface Host {
  placement?: Placement;
  /** When a server last ran the conversations in this store. */
  lastAlive: number;
  /** A conversation has changed its title or state, or is gone. */
  announce(frame: ListFrame): void;
  /** A conversation has left memory. */
  onRelease(conversation: string): void;
}

/** The first events of a conversation that is not stored yet. */
class NewJournal {
  readonly projections = new Projections();
  readonly stored: StoredEntry[] = [];

  add(event: TeamEvent, at = Date.now()): void {
    const seq = this.stored.length + 1;
    this.stored.push({ seq, at, json: JSON.stringify(event) });
    this.projections.apply({ seq, at, event });
  }
}

/** Every conversation in the store. Each is loaded when used, and leaves memory when quiet and unwatched. */
export class Conversations {
  private readonly loaded = new Map<string, Conversation>();
  private readonly deleting = new Set<string>();
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS);
  private readonly startedAt = Date.now();
  private closed = false;

  constructor(
    private readonly world: World,
    private readonly host: Host,
  ) {}

  /** What a new conversation starts with. Refuses a role, a model or a workflow that does not exist. */
  lookUp(roleId: string, options: Terms, workflowName?: string) {
    const workflow = workflowName === undefined ? undefined : this.world.workflow(options.workspace, workflowName);
    const role = requireRole(this.world.catalog.roles(options.workspace), roleId);
    requireModel(this.world.models({ demo: Boolean(options.demo) }), options.model);
    return { role, workflow };
  }

  async create(roleId: string, options: Terms, workflowName?: string): Promise<string> {
    const { role, workflow } = this.lookUp(roleId, options, workflowName);
    const journal = new NewJournal();
    journal.add({ type: 'conversation.created', ...options });
    journal.add(spawning(LEADER, role, this.world, options.workspace));
    if (workflow) journal.add({ type: 'workflow.started', workflow });
    return this.storeNew(journal);
  }

  /** Stores `entries` as a new conversation. Unfinished work in it is paused with `reason`. */
  async copy(entries: readonly Entry[], terms: Terms, reason: string): Promise<string> {
    const journal = new NewJournal();
    for (const [index, { event, at }] of entries.entries()) {
      if (index % 500 === 499) await new Promise(setImmediate); // Other conversations go on streaming meanwhile.
      journal.add(event, at);
    }
    journal.add({ type: 'conversation.copied', ...terms });
    const isPaused = hasUnfinishedWork(journal.projections);
    journal.add({ type: 'conversation.state', ...(isPaused ? { state: 'paused', reason } : { state: 'idle' }) });
    return this.storeNew(journal);
  }

  async use<Result>(id: string, decision: (team: Team) => Result): Promise<Result> {
    return this.get(id).use(decision);
  }

  isWatched(id: string): boolean {
    return this.loaded.get(id)?.feed.isWatched ?? false;
  }

  has(id: string): boolean {
    return this.loaded.has(id);
  }

  get(id: string): Conversation {
    if (this.closed) throw new Refusal('disconnected', 'Muster is shutting down.');
    if (this.deleting.has(id)) throw noSuchConversation(id);
    const onListing = (listing: Listing): void => this.host.announce({ type: 'listed', conversation: id, listing });
    const { lastAlive, placement } = this.host;
    const host = { startedAt: this.startedAt, lastAlive, onListing };
    const conversation =
      this.loaded.get(id) ?? new Conversation(id, this.world, { ...host, lease: placement?.leaseOf(id) });
    this.loaded.set(id, conversation);
    return conversation;
  }

  /** Resolves when the viewer has caught up. Without `after`, it starts from a snapshot and the newest page. */
  async subscribe(
    id: string,
    viewer: Viewer,
    after: number | undefined,
    signal: AbortSignal,
    by: Person,
  ): Promise<void> {
    const { feed, state, journal } = await this.get(id).open();
    const show = shownTo(by, state);
    if (after === undefined) {
      const snapshot = feed.frame({ type: 'snapshot', state });
      after = Math.max(state.seq - PAGE_SIZE, 0);
      await journal.committed();
      if (!signal.aborted) viewer.send(snapshot);
    } else if (after > feed.seq)
      throw new Refusal(
        'invalid',
        `The conversation ends at ${feed.seq}, and you have seen later ones. A backup may have been restored, so open it afresh.`,
      );
    await feed.follow(viewer, after, signal, show);
  }

  /** Continues the conversations that were at work. One that cannot be loaded is reported, and harms no other. */
  async recoverAll(onError: (error: unknown) => void): Promise<void> {
    for (const listing of await this.world.store.list())
      if (!this.closed && isAtWork(listing)) await this.use(listing.id, () => {}).catch(onError);
  }

  async delete(id: string): Promise<void> {
    this.deleting.add(id);
    try {
      await this.loaded.get(id)?.close();
      const existed = await this.world.store.delete(id).catch((error) => {
        if (!this.closed) this.loaded.get(id)?.reopen();
        throw error;
      });
      this.loaded.get(id)?.feed.report('The conversation was deleted.');
      await this.release(id);
      if (!existed) throw noSuchConversation(id);
    } finally {
      this.deleting.delete(id);
    }
    this.host.announce({ type: 'deleted', conversation: id });
  }

  /** With a reason, working conversations are paused. Without one, they continue when a server next starts. */
  async close(pauseReason?: string): Promise<void> {
    this.closed = true;
    clearInterval(this.sweeper);
    await Promise.all([...this.loaded.values()].map((conversation) => conversation.close(pauseReason)));
  }

  /** Takes a conversation out of memory, and drops what it has in flight. */
  async release(id: string): Promise<void> {
    const closing = this.loaded.get(id)?.close();
    this.loaded.delete(id);
    this.host.onRelease(id);
    await closing;
    this.host.placement?.onRelease(id);
  }

  private sweep(): void {
    for (const [id, conversation] of this.loaded) if (conversation.isUnused(SWEEP_MS)) void this.release(id);
  }

  /** It is not loaded, since another server may be the one to hold it. */
  private async storeNew({ stored, projections }: NewJournal): Promise<string> {
    const id = newId();
    const read = async (_: string, after: number, limit: number) => stored.slice(after, after + limit);
    if (projections.state.rewinds.length > 0) await forgetRewound(projections, { read }, id);
    const listing = listingOf(id, projections.state);
    await this.world.store.append(listing, 0, stored);
    // This spares its first opening a replay.
    if (stored.length >= PAGE_SIZE)
      await this.world.store.saveSnapshot(listing.id, projections.snapshot()).catch(() => {});
    this.host.announce({ type: 'listed', conversation: listing.id, listing });
    return listing.id;
  }
}
