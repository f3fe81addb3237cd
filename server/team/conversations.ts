import { customAlphabet } from 'nanoid';
import type { Listing } from '../../shared/api.ts';
import type { Entry, EventOf } from '../../shared/events.ts';
import type { ListFrame } from '../../shared/frames.ts';
import { PAGE_SIZE } from '../../shared/limits.ts';
import { LEADER } from '../../shared/names.ts';
import { Refusal } from '../../shared/refusal.ts';
import { clip, messageOf } from '../../shared/text.ts';
import { Feed, type Viewer } from './feed.ts';
import { Journal } from './journal.ts';
import { advance } from './loop.ts';
import { findRole, setupOf } from './members.ts';
import { recover } from './recovery.ts';
import { stopTeam } from './steering.ts';
import { Team } from './team.ts';
import type { World } from './world.ts';

/** Lower case only, because an id also names files. */
const newId = customAlphabet('0123456789abcdefghijklmnopqrstuvwxyz', 16);
const SWEEP_MS = 5000;
const MAX_RELOAD_MS = 30_000;

/** A conversation's place in memory. Its viewers stay through a reload of its team. */
interface Slot {
  feed: Feed;
  loading?: Promise<Team>;
  team?: Team;
  /** Why the last commit failed, until one succeeds. */
  failure?: string;
  failures: number;
  listing?: Listing;
  usedAt: number;
}

export interface HostOptions {
  /** When a server last ran the conversations in this store. */
  lastAlive: number;
  /** A conversation has left memory. */
  onRelease(conversation: string): void;
}

/** Every conversation in the store. Each is loaded when used, and leaves memory when quiet and unwatched. */
export class Conversations {
  readonly watchers = new Set<(frame: ListFrame) => void>();
  private readonly slots = new Map<string, Slot>();
  private readonly deleted = new Set<string>();
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS);
  private closed = false;

  constructor(
    private readonly world: World,
    private readonly host: HostOptions,
  ) {}

  async create(roleId: string, options: Omit<EventOf<'conversation.created'>, 'type'>): Promise<string> {
    const roles = this.world.catalog.roles(options.workspace);
    const role = findRole(roles, roleId);
    if (!role)
      throw new Refusal('not_found', `There is no role "${clip(roleId, 100)}". Run "muster roles list" to see them.`);
    return this.start((team) => {
      team.record({ type: 'conversation.created', ...options });
      team.record({ type: 'agent.spawned', agent: LEADER, role: role.id, setup: setupOf(role) });
    });
  }

  /** Stores `entries` as a new conversation. Nothing in it runs unasked, and no approval in it carries over. */
  import(entries: readonly Entry[]): Promise<string> {
    return this.start((team) => {
      for (const { event, at } of entries) team.journal.record(event, at);
      const atRest = team.state.agents.every(
        ({ inTurn, calls, inbox }) => !inTurn && !calls.length && inbox.every((mail) => mail.urgency === 'quiet'),
      );
      recover(team, Date.now());
      if (!atRest || team.state.state !== 'idle' || team.journal.contexts.progress.hasNews)
        stopTeam(team, 'This conversation was imported.');
    });
  }

  /** Makes a decision in a conversation, and resolves with its result once that is durable. */
  async use<Result>(id: string, decision: (team: Team) => Result): Promise<Result> {
    const team = await this.open(id);
    const result = team.decide(() => decision(team));
    await team.journal.committed();
    if (result === undefined && this.slots.get(id)?.team !== team)
      throw new Refusal('conflict', 'The conversation was closed meanwhile.');
    return result as Result;
  }

  /** Resolves when the viewer has caught up. Without `after`, it starts from a snapshot and the newest page. */
  async subscribe(id: string, viewer: Viewer, after: number | undefined, signal: AbortSignal): Promise<void> {
    const { feed, state, journal } = await this.open(id);
    if (after === undefined) {
      const snapshot = feed.frame({ type: 'snapshot', state });
      after = Math.max(state.seq - PAGE_SIZE, 0);
      await journal.committed();
      if (!signal.aborted) viewer.send(snapshot);
    } else if (after > feed.seq) throw new Refusal('invalid', `after: the conversation ends at ${feed.seq}`);
    await feed.follow(viewer, after, signal);
  }

  /** Continues the conversations that were at work. One that cannot be loaded is reported, and harms no other. */
  async recoverAll(onError: (error: unknown) => void): Promise<void> {
    for (const { id, state } of await this.world.store.list())
      if (state === 'working' || state === 'needs_user') await this.open(id).catch(onError);
  }

  async delete(id: string): Promise<void> {
    const slot = this.slots.get(id);
    this.deleted.add(id);
    try {
      await slot?.loading?.catch(() => {});
      this.release(id);
      await slot?.team?.journal.committed().catch(() => {});
      if (!(await this.world.store.delete(id))) throw noSuchConversation(id);
    } finally {
      this.deleted.delete(id);
    }
    this.announce({ type: 'deleted', conversation: id });
  }

  /** With a reason, working conversations are paused. Without one, they continue when a server next starts. */
  async close(pauseReason?: string): Promise<void> {
    this.closed = true;
    clearInterval(this.sweeper);
    const teams = [...this.slots.values()].flatMap(({ team }) => team ?? []);
    for (const team of teams) {
      if (pauseReason && team.state.state !== 'idle' && !team.state.paused) team.pause(pauseReason);
      team.close();
    }
    await Promise.allSettled(teams.map((team) => team.journal.committed()));
  }

  private async start(begin: (team: Team) => void): Promise<string> {
    const id = newId();
    const slot = this.slotFor(id);
    const team = this.newTeam(id, slot);
    slot.team = team;
    slot.loading = Promise.resolve(team);
    await this.use(id, begin);
    return id;
  }

  private async open(id: string): Promise<Team> {
    if (this.closed) throw new Refusal('disconnected', 'Muster is shutting down.');
    if (this.deleted.has(id)) throw noSuchConversation(id);
    const slot = this.slotFor(id);
    slot.loading ??= this.load(id, slot);
    return slot.loading;
  }

  private slotFor(id: string): Slot {
    const slot = this.slots.get(id) ?? { feed: new Feed(id, this.world.store), failures: 0, usedAt: 0 };
    slot.usedAt = Date.now();
    this.slots.set(id, slot);
    return slot;
  }

  private async load(id: string, slot: Slot): Promise<Team> {
    const team = this.newTeam(id, slot);
    try {
      await team.journal.replay();
      if (team.state.seq === 0) throw noSuchConversation(id);
      if (this.closed) throw new Refusal('disconnected', 'Muster is shutting down.');
      await slot.feed.catchUp(team.state.seq);
      slot.team = team;
      team.decide(() => {
        recover(team, this.host.lastAlive);
        if (slot.failure) team.pause(slot.failure);
      });
      return team;
    } catch (error) {
      team.close();
      slot.loading = slot.team = undefined;
      if (!slot.feed.isWatched) this.slots.delete(id);
      throw error instanceof Refusal
        ? error
        : new Refusal('storage', `The conversation ${id} cannot be loaded: ${messageOf(error)}`);
    }
  }

  private newTeam(id: string, slot: Slot): Team {
    const journal = new Journal(id, this.world.store, {
      onCommit: (entries, listing) => {
        slot.feed.publish(entries);
        const changed = listing.title !== slot.listing?.title || listing.state !== slot.listing.state;
        Object.assign(slot, { listing, failure: undefined, failures: 0, usedAt: Date.now() });
        if (changed) this.announce({ type: 'listed', conversation: id, listing });
      },
      onFailure: ({ message }) => {
        team.close();
        Object.assign(slot, { failure: message, loading: undefined, team: undefined });
        slot.feed.report(message);
        // Reloading records the pause, which is tried again until the store takes it.
        setTimeout(() => this.open(id).catch(() => {}), Math.min(250 * 2 ** slot.failures++, MAX_RELOAD_MS)).unref();
      },
    });
    const team = new Team(journal, slot.feed, this.world, advance);
    return team;
  }

  private sweep(): void {
    for (const [id, { team, feed, usedAt }] of this.slots)
      if (team?.isQuiet && !feed.isWatched && feed.seq === team.state.seq && Date.now() - usedAt >= SWEEP_MS)
        this.release(id);
  }

  private release(id: string): void {
    this.slots.get(id)?.team?.close();
    this.slots.delete(id);
    this.host.onRelease(id);
  }

  private announce(frame: ListFrame): void {
    for (const watcher of this.watchers) watcher(frame);
  }
}

export const noSuchConversation = (id: string): Refusal =>
  new Refusal('not_found', `There is no conversation "${clip(id, 100)}".`);
