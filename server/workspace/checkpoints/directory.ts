// A workspace's checkpoint directory: a git directory that its conversations share, with a log of changes for each.
// Several servers may use it, so all work happens under a lock and starts from what is on disk.
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeJson } from '../files/json-file.ts';
import { removeFolder } from '../files/remove-folder.ts';
import { prune } from '../git/blobs.ts';
import { createGitDirectory, ignore, type Repository } from '../git/git.ts';
import { type Author, changesIn, conversationsIn, Logs } from './log.ts';
import { type Environment, Observer } from './observer.ts';
import { settleTransaction } from './rewind/abandoned.ts';
import { Transactions } from './rewind/transactions.ts';
import { flushToIndex, forgetSnapshot, hasSnapshot } from './snapshot-state.ts';

/** How long a git that has outlived its server may still need the index. */
const ORPHAN_MS = 2000;

/** No other server has the directory, so git's lock file can only be left from a crash. */
async function removeStaleLock(lock: string): Promise<void> {
  if (!existsSync(lock)) return;
  const age = (): number => Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  while (Math.abs(age()) < ORPHAN_MS) await sleep(20);
  rmSync(lock, { force: true });
}

export class CheckpointDirectory {
  readonly logs: Logs;
  readonly observer: Observer;
  readonly transactions: Transactions;

  constructor(
    readonly repository: Repository,
    readonly environment: Environment,
  ) {
    this.logs = new Logs(repository.directory);
    this.observer = new Observer(repository, this.logs, environment);
    this.transactions = new Transactions(repository, environment.neighbours);
  }

  /** Runs `job` alone, once the directory exists and whatever a crash left in it is repaired. */
  withLock<Result>(job: () => Promise<Result>): Promise<Result> {
    const name = `checkpoints-${basename(this.repository.directory)}`;
    return this.environment.neighbours.alone(name, () => this.prepare().then(job));
  }

  /** If `step` fails, work goes on without its checkpoint, and a rewind reports that. */
  orLogFailure<Result>(author: Author, step: Promise<Result>): Promise<Result | undefined> {
    return step.catch(async (error) => void (await this.logs.noteFailure(author, error)));
  }

  /** Removes a conversation's log, and every stored version that no other conversation needs. It needs the lock. */
  async erase(conversation: string): Promise<void> {
    const { repository, observer, logs } = this;
    await observer.dropWindowsOf(conversation);
    const others = conversationsIn(repository.directory).filter((other) => other !== conversation);
    if (others.length === 0) await removeFolder(repository.directory);
    else {
      // The latest snapshot may hold what the conversation wrote and the workspace no longer has.
      try {
        if (hasSnapshot(repository)) await flushToIndex(repository, await observer.takeSnapshot());
      } catch {
        forgetSnapshot(repository);
      }
      const changes = changesIn((await Promise.all(others.map((other) => logs.read(other)))).flat());
      const blobs = changes.flatMap(({ before, after }) => [before, after]).flatMap((version) => version?.blob ?? []);
      await prune(repository.directory, new Set(blobs), hasSnapshot(repository));
    }
    await logs.remove(conversation);
  }

  private async prepare(): Promise<void> {
    const { directory, tree } = this.repository;
    const { hidden, wasRewound } = this.environment;
    if (!existsSync(join(directory, 'workspace.json'))) {
      createGitDirectory(directory);
      if (hidden) ignore(directory, [hidden]);
      await writeJson(join(directory, 'workspace.json'), tree);
    }
    await removeStaleLock(join(directory, 'index.lock'));
    this.observer.load();
    await this.transactions.settleAbandoned(async (intent) => {
      const isCommitted = intent.isRewind && (await wasRewound(intent.conversation, intent.epoch));
      await this.observer.markAsSeen(await settleTransaction(this.repository, this.logs, intent, isCommitted));
    });
  }
}
