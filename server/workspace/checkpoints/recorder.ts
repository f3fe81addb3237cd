// What can be done with the checkpoints of one workspace.
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import type { Path } from '../files/paths.ts';
import type { Repository } from '../git/git.ts';
import { CheckpointDirectory } from './directory.ts';
import { type Author, conversationsIn, type Line } from './log.ts';
import type { Environment } from './observer.ts';
import { recordWrite } from './record-write.ts';
import { type Plan, planRewind } from './rewind/plan.ts';
import type { BeginTransaction } from './rewind/transactions.ts';

export class Recorder {
  private readonly store: CheckpointDirectory;
  private readonly withPathLocks = keyedMutex();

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

  /** Takes a snapshot before a command. Resolves with a function that takes another after it, and logs the difference. */
  async watch(author: Author, background: boolean, latestEpoch: () => number): Promise<() => Promise<void>> {
    const { store } = this;
    const opening = store.withLock(() => store.observer.open(author, background, latestEpoch));
    const id = await store.orLogFailure(author, opening);
    return async () => {
      if (!id) return;
      store.observer.markEnded(id);
      const closing = store.withLock(() => store.observer.close(id));
      await store.orLogFailure(author, closing);
      store.observer.forget(id);
    };
  }

  /** How to undo the conversation's changes from epoch `from` on. Only log lines that pass `filter` count. */
  async plan(conversation: string, from: number, filter: (line: Line) => boolean = () => true): Promise<Plan> {
    const { store, repository } = this;
    const read = () => store.logs.read(conversation);
    const hasLog = conversationsIn(repository.directory).includes(conversation);
    const lines = await (hasLog ? store.withLock(() => store.observer.catchUp().then(read)) : read());
    return planRewind(repository.tree, lines.filter(filter), from);
  }

  erase(conversation: string): Promise<void> {
    return this.store.withLock(() => this.store.erase(conversation));
  }
}
