// What can be done with the checkpoints of one workspace.
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { countWrites } from '../../platform/processes/write-counters.ts';
import type { Path } from '../files/paths.ts';
import type { Repository } from '../git/git.ts';
import { CheckpointDirectory } from './directory.ts';
import { type Author, changesIn, conversationsIn, type Line } from './log.ts';
import type { Environment } from './observer.ts';
import { recordWrite } from './record-write.ts';
import { type Plan, planRewind } from './rewind/plan.ts';
import type { BeginTransaction } from './rewind/transactions.ts';
import type { CommandTraits } from './windows.ts';

/** An audit waits for a pause between commands, which is this many times as long as the last audit took. */
const AUDIT_PAUSE_FACTOR = 30;
const MIN_AUDIT_PAUSE_MS = 2000;

export class Recorder {
  private readonly store: CheckpointDirectory;
  private readonly withPathLocks = keyedMutex();
  private readonly oneAuditAtATime = keyedMutex();
  private isPrepared = false;
  private nextAudit?: NodeJS.Timeout;
  private auditPause = MIN_AUDIT_PAUSE_MS;

  constructor(
    readonly repository: Repository,
    environment: Environment,
  ) {
    this.store = new CheckpointDirectory(repository, environment);
  }

  /** Records what `write` does to `paths`. Nothing else in Muster writes them meanwhile. */
  write<Result>(
    author: Author,
    paths: readonly Path[],
    write: (recorded: Set<Path>) => Promise<Result>,
  ): Promise<Result> {
    if (paths.length === 0) return write(new Set());
    return this.withPathLocks(() => recordWrite(this.store, author, paths, write), paths);
  }

  /** A `write` that is rolled back if it throws, or if the server dies in it. */
  async transact<Result>(
    author: Author,
    paths: readonly Path[],
    { isRewind }: { isRewind: boolean },
    write: (begin: BeginTransaction, recorded: Set<Path>) => Promise<Result>,
  ): Promise<Result> {
    const { begin, abandon, end } = this.store.transactions.create(author, isRewind);
    try {
      const result = await this.write(author, paths, (recorded) => write(begin, recorded));
      end();
      return result;
    } catch (error) {
      abandon();
      await this.store.orLogFailure(author, this.recover());
      throw error;
    }
  }

  /** Settles the abandoned transactions. Taking the lock does that. */
  recover(): Promise<void> {
    return this.store.withLock(async () => {});
  }

  /** Takes a snapshot ahead of a conversation's commands, since the first in a process has to look at every file. */
  prepareFor(conversation: string): void {
    if (this.isPrepared) return;
    this.isPrepared = true;
    const { store } = this;
    const preparing = store.withLock(() => {
      store.logs.create(conversation);
      return store.observer.takeSnapshot();
    });
    // The first command tries again, and reports a failure.
    preparing.catch(() => {});
  }

  /**
   * Takes a snapshot before a command. Resolves with a function that takes another after it, and logs the difference.
   * `finished` says that the command succeeded.
   */
  async watch(
    author: Author,
    traits: CommandTraits,
    latestEpoch: () => number,
  ): Promise<(finished?: boolean) => Promise<void>> {
    const { store } = this;
    clearTimeout(this.nextAudit);
    const opening = store.withLock(() => store.observer.open(author, traits, latestEpoch));
    const id = await store.orLogFailure(author, opening);
    if (!id) return async () => {};
    const stopCounting = countWrites();
    return async (finished = false) => {
      store.observer.markEnded(id, finished);
      const closing = store.withLock(() => store.observer.close(id));
      await store.orLogFailure(author, closing);
      store.observer.forget(id);
      stopCounting();
      clearTimeout(this.nextAudit);
      this.nextAudit = setTimeout(() => this.audit(), this.auditPause).unref();
    };
  }

  /** How to undo the conversation's changes from epoch `from` on. Only log lines that pass `filter` count. */
  async plan(conversation: string, from: number, filter: (line: Line) => boolean = () => true): Promise<Plan> {
    return planRewind(this.repository.tree, (await this.logOf(conversation)).filter(filter), from);
  }

  /** Every path that the conversation has written, also where its changes cancel out. */
  async pathsWrittenBy(conversation: string): Promise<Set<Path>> {
    return new Set(changesIn(await this.logOf(conversation)).map(({ path }) => path));
  }

  private async logOf(conversation: string): Promise<Line[]> {
    const { store, repository } = this;
    const read = () => store.logs.read(conversation);
    if (!conversationsIn(repository.directory).includes(conversation)) return read();
    await this.audit();
    return store.withLock(() => store.observer.catchUp().then(read));
  }

  erase(conversation: string): Promise<void> {
    return this.store.withLock(() => this.store.erase(conversation));
  }

  close(): void {
    clearTimeout(this.nextAudit);
    this.store.snapshots.close();
  }

  /** If it fails, the next one covers the same commands. */
  private audit(): Promise<void> {
    return this.oneAuditAtATime(async () => {
      const began = performance.now();
      await this.store.audit().catch(() => {});
      this.auditPause = Math.max(MIN_AUDIT_PAUSE_MS, AUDIT_PAUSE_FACTOR * (performance.now() - began));
    });
  }
}
