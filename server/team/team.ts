import type { TeamEvent } from '../../shared/protocol/events.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';
import type { Agent, TeamState } from '../../shared/state/team-state.ts';
import type { History } from './context/history.ts';
import type { Draft, Feed } from './journal/feed.ts';
import type { Journal } from './journal/journal.ts';
import type { Projections } from './journal/projections.ts';
import { Alarm } from './loop/alarm.ts';
import type { Equipment, Model, ModelReply } from './ports.ts';
import type { Tool } from './tool.ts';
import type { World } from './world.ts';

/** A model call in flight. */
export interface Stream {
  draft: Draft;
  model: Model;
  /** Viewers do not get it: it is a summary, or guardrails have yet to pass it. */
  withheld: boolean;
  abort: AbortController;
  /** False while its start is being committed. */
  launched: boolean;
}

/** An agent's latest request, while the provider's cache holds it. */
export interface CachedRequest {
  round: number;
  model: Model;
  /** When it was last sent. */
  at: number;
  refresh: NonNullable<ModelReply['refresh']>;
  refreshes: number;
}

/** A work tool in flight, in the foreground or the background. */
export interface Run {
  agent: string;
  access: Tool['access'];
  endsOnInterrupt?: boolean;
  /** It meant to go on in the background. */
  detaches?: boolean;
  abort: AbortController;
  /** False while its start is being committed. */
  launched: boolean;
  /** The person who ended it. */
  killedBy?: string;
}

/**
 * A conversation in memory: its journal, and handles on what is in flight. Nothing else is kept, not even a promise
 * for a wait, so a team that is replayed from its journal carries on exactly as this one would.
 */
export class Team {
  /** By agent. */
  readonly streams = new Map<string, Stream>();
  /** By call. */
  readonly runs = new Map<string, Run>();
  /** By agent, for the length of a turn. It is fetched again if its `key` no longer fits the agent. */
  readonly equipment = new Map<string, Equipment & { key: string }>();
  /** By agent: slow work between its rounds, such as fetching its equipment or running its gates. */
  readonly agentJobs = new Map<string, AbortController>();
  /** By agent. A replay loses these, which costs at most a write to the cache. */
  readonly cachedRequests = new Map<string, CachedRequest>();
  /** The refreshes of those that are in flight. */
  readonly refreshes = new Set<AbortController>();
  /** By agent: the latest milestone that its features have heard of. */
  readonly milestones = new Map<string, string>();
  /** By approval: resumes the running call or gate that asked, with the refusal if there is one. */
  readonly approvalWaiters = new Map<string, (refusal?: string) => void>();
  /** By question: resumes the running call that asked. */
  readonly answerWaiters = new Map<string, (answer?: string) => void>();
  readonly projections: Projections;
  readonly state: TeamState;
  private closed = false;
  /** The conditions that `until` waits for. */
  private readonly watchers = new Set<() => void>();
  private readonly alarm = new Alarm(() => this.decide(() => {}));

  constructor(
    readonly journal: Journal,
    readonly feed: Feed,
    readonly world: World,
    /** Makes every move that the state allows. */
    private readonly advance: (team: Team) => void,
  ) {
    this.projections = journal.projections;
    this.state = journal.projections.state;
  }

  /** Nothing is in flight or due, so only a command can change it. */
  get isQuiet(): boolean {
    return this.streams.size + this.runs.size + this.agentJobs.size + this.refreshes.size === 0 && !this.alarm.isSet;
  }

  /** The only way to change the team. A decision is synchronous, so it sees one state, and it is committed with all that it causes. */
  decide<Result>(decision: () => Result): Result | undefined {
    if (this.closed) return undefined;
    try {
      const skipped = this.alarm.skippedTime();
      if (skipped !== 0) this.record({ type: 'clock.skipped', milliseconds: skipped });
      const result = decision();
      this.alarm.clear();
      for (const watch of this.watchers) watch();
      this.advance(this);
      this.alarm.start();
      return result;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      // A fault in one conversation must not take the server, and every other conversation, down with it.
      this.close();
      this.journal.abandon(error);
      return undefined;
    }
  }

  record(event: TeamEvent): void {
    this.journal.record(event);
  }

  historyOf(agent: Agent): History {
    return this.projections.contexts.of(agent.name);
  }

  modelOf(agent: Agent): Model {
    const wanted = [agent.terms?.model, agent.model, this.historyOf(agent).setup.model, this.state.model];
    return this.world.models(this.state).choose(wanted, agent.parent ? 'member' : 'leader');
  }

  /** Whether `time` has come. If it has not, the team advances again when it does. */
  isDue(time: number): boolean {
    if (time <= Date.now()) return true;
    this.alarm.setNoLaterThan(time);
    return false;
  }

  /** Resolves once `condition` holds. It is checked within every decision, so it may record events and use `isDue`. */
  until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const watch = (): void => {
        if (!condition()) return;
        this.watchers.delete(watch);
        resolve();
      };
      signal.addEventListener('abort', () => {
        this.watchers.delete(watch);
        reject(signal.reason);
      });
      this.decide(() => this.watchers.add(watch));
    });
  }

  pause(reason: string): void {
    this.record({ type: 'conversation.state', state: 'paused', reason });
  }

  /** Drops what is in flight and records nothing, as a crash would. Recovery does the rest at the next load. */
  close(): void {
    this.closed = true;
    this.alarm.clear();
    for (const { abort } of [...this.streams.values(), ...this.runs.values()]) abort.abort();
    for (const job of [...this.agentJobs.values(), ...this.refreshes]) job.abort();
  }
}
