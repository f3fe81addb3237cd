import type { Listing } from '../../../shared/api/conversations.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import { advance } from '../loop/loop.ts';
import { interruptStream } from '../loop/streams.ts';
import type { Store } from '../ports.ts';
import { Team } from '../team.ts';
import type { World } from '../world.ts';
import { Feed } from './feed.ts';
import { Journal, listingOf } from './journal.ts';
import { type Absence, recover } from './recovery.ts';

const MAX_RELOAD_MS = 30_000;

export const noSuchConversation = (id: string): Refusal =>
  new Refusal('not_found', `There is no conversation "${clip(id, 100)}".`);

const whyNotLoaded = (cause: string): string =>
  `This conversation cannot be loaded: ${cause.replace(/\.$/, '')}. Open it to try again, or export what it holds and delete it.`;

/** One that cannot be loaded can record no event. It is listed as paused, so that no server takes it up unasked. */
const setAside = (listing: Listing, reason: string): Listing => ({
  ...listing,
  state: 'paused',
  setAside: true,
  reason,
  needs: 0,
});

/** One server's right to run a conversation, where there are several. */
export interface Lease {
  absence: Absence;
  /** It refuses to append once the lease is over. */
  store: Store;
  /** Releases the conversation, for whichever server holds it next to recover. */
  giveUp(cause: string): void;
}

/** A conversation's place in memory. After a failed commit its team is loaded again, and its viewers stay. */
export class Conversation {
  readonly feed: Feed;
  private team?: Team;
  private loading?: Promise<Team>;
  /** Work of several steps, such as a rewind. Every other use waits for it. */
  private exclusiveWork?: Promise<unknown>;
  /** Why the last commit failed, until one succeeds. */
  private failure?: string;
  private failures = 0;
  /** What the list was last told, so that it hears only of changes. */
  private announced = '';
  private usedAt = performance.now();
  private closed = false;

  constructor(
    private readonly id: string,
    private readonly world: World,
    private readonly host: { startedAt: number; lastAlive: number; lease?: Lease; onListing(listing: Listing): void },
  ) {
    this.feed = new Feed(id, world.store);
  }

  /** Nothing has needed it for `milliseconds`, and nothing will until a command comes. */
  isUnused(milliseconds: number): boolean {
    const { team, feed } = this;
    // One that awaits a person stays: its tools remember what its agents have read.
    const settled = team
      ? team.isQuiet && team.state.state !== 'needs_user' && feed.seq === team.state.seq
      : !this.loading && !this.failure;
    return settled && !this.exclusiveWork && !feed.isWatched && performance.now() - this.usedAt >= milliseconds;
  }

  async open(): Promise<Team> {
    this.usedAt = performance.now();
    while (this.exclusiveWork) await this.exclusiveWork;
    this.loading ??= this.load();
    return this.loading;
  }

  /** Makes a decision, and resolves with its result once that is durable. */
  async use<Result>(decision: (team: Team) => Result): Promise<Result> {
    const team = await this.open();
    return this.exclusiveWork ? this.use(decision) : this.commit(team, decision);
  }

  /** As `use`, for the work that holds the conversation. */
  async commit<Result>(team: Team, decision: (team: Team) => Result): Promise<Result> {
    const made = team.decide(() => ({ result: decision(team) }));
    await team.journal.committed();
    if (!made) throw new Refusal('conflict', 'The conversation was closed meanwhile.');
    return made.result;
  }

  /** For work of several steps that no other command may come between. */
  async hold<Result>(work: (team: Team) => Promise<Result>): Promise<Result> {
    const team = await this.open();
    if (this.exclusiveWork) return this.hold(work);
    const result = work(team);
    const release = (): void => {
      this.exclusiveWork = undefined;
    };
    this.exclusiveWork = result.then(release, release);
    return result;
  }

  /** With a reason, work is paused first. Resolves when nothing more will be stored. */
  async close(pauseReason?: string): Promise<void> {
    const { team } = this;
    this.closed = true;
    if (pauseReason && team && team.state.state !== 'idle' && !team.state.paused) team.pause(pauseReason);
    // What viewers have already seen becomes history.
    if (team) for (const agent of team.state.agents) interruptStream(team, agent);
    team?.close();
    await team?.journal.committed().catch(() => {});
  }

  /** Takes back a `close`. The team is recovered, and its viewers stay. */
  reopen(): void {
    this.closed = false;
    if (this.team) this.forgetTeam();
    this.open().catch(() => {}); // Whoever uses it is told.
  }

  /** The next use loads it again. */
  private forgetTeam(): void {
    this.team = undefined;
    this.loading = undefined;
  }

  private async load(): Promise<Team> {
    const team = this.newTeam();
    try {
      await team.journal.load();
      if (team.state.seq === 0) {
        this.failure = undefined;
        throw noSuchConversation(this.id);
      }
      await this.feed.catchUp(team.state.seq);
      await this.relist((listing) => listing.setAside && listingOf(this.id, team.state));
      if (this.closed) throw new Refusal('disconnected', 'The conversation was closed meanwhile.');
      this.team = team;
      team.decide(() => {
        recover(team, this.host.lease?.absence ?? this.host, this.host.startedAt);
        if (this.failure) team.pause(this.failure);
      });
      return team;
    } catch (error) {
      const refusal = error instanceof Refusal ? error : new Refusal('storage', whyNotLoaded(messageOf(error)));
      if (refusal !== error && !this.closed)
        await this.relist((listing) => !listing.setAside && setAside(listing, refusal.message));
      this.loading = undefined;
      if (this.failure) this.reloadSoon();
      throw refusal;
    }
  }

  /** Changes the listing without an event. If the store refuses that, the next load tries again. */
  private async relist(change: (listing: Listing) => Listing | false | undefined): Promise<void> {
    const { store } = this.world;
    try {
      const listing = await store.find(this.id);
      const changed = listing && change(listing);
      if (!changed) return;
      await store.relist(listing, changed);
      // A commit or a deletion may have come first.
      const stored = await store.find(this.id);
      if (stored) this.host.onListing(stored);
    } catch {}
  }

  private newTeam(): Team {
    const { lease } = this.host;
    const journal = new Journal(this.id, lease?.store ?? this.world.store, {
      onCommit: (entries, listing) => {
        this.feed.publish(entries);
        this.world.observe?.(this.id, entries, team.state);
        this.failure = undefined;
        this.failures = 0;
        this.usedAt = performance.now();
        const headline = `${listing.state} ${listing.requests} ${listing.reason} ${listing.shared} ${listing.title}`;
        if (headline !== this.announced) this.host.onListing(listing);
        this.announced = headline;
      },
      onFailure: ({ code, message }) => {
        team.close();
        // Another server has written, or the database is away. Neither is a reason to pause.
        if (lease && code === 'storage') return lease.giveUp(message);
        this.failure = message;
        this.forgetTeam();
        this.feed.report(message);
        this.reloadSoon();
      },
    });
    const team = new Team(journal, this.feed, this.world, advance);
    return team;
  }

  /** Loading records the pause, which is tried again until the store takes it. */
  private reloadSoon(): void {
    setTimeout(
      () => this.closed || this.open().catch(() => {}),
      Math.min(250 * 2 ** this.failures++, MAX_RELOAD_MS),
    ).unref();
  }
}
