// A workspace's checkpoint directory: a git directory that its conversations share, with a log of changes for each.
// Several servers may use it, so all work happens under a lock and starts from what is on disk.
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeJson } from '../files/json-file.ts';
import { removeFolder } from '../files/remove-folder.ts';
import { prune } from '../git/blobs.ts';
import { createGitDirectory, type Repository } from '../git/git.ts';
import { type Author, changesIn, conversationsIn, Logs } from './log.ts';
import { type Environment, Observer } from './observer.ts';
import { settleTransaction } from './rewind/abandoned.ts';
import { Transactions } from './rewind/transactions.ts';
import { Snapshots } from './snapshot/snapshot.ts';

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
  readonly snapshots: Snapshots;
  readonly observer: Observer;
  readonly transactions: Transactions;

  constructor(
    readonly repository: Repository,
    readonly environment: Environment,
  ) {
    this.logs = new Logs(repository.directory);
    this.snapshots = new Snapshots(repository, environment.hidden);
    this.observer = new Observer(repository, this.snapshots, this.logs, environment);
    this.transactions = new Transactions(repository, environment.neighbours);
  }

  /** Runs `job` alone, once the directory exists and whatever a crash left in it is repaired. */
  withLock<Result>(job: () => Promise<Result>): Promise<Result> {
    return this.alone(() => this.prepare().then(job));
  }

  /** Logs the changes by this server's commands that had no event. It holds the lock only at the end. */
  async audit(): Promise<void> {
    const { repository, observer, snapshots } = this;
    if (!observer.needsAudit || !existsSync(repository.directory)) return;
    const audited = new Set(observer.unaudited);
    const handOver = await snapshots.audit();
    await this.alone(async () => {
      // Another server may have deleted a conversation, or the last of them and so the directory.
      const conversations = conversationsIn(repository.directory);
      observer.unaudited = observer.unaudited.filter(({ conversation }) => conversations.includes(conversation));
      if (conversations.length === 0) return;
      await this.prepare();
      handOver();
      await observer.takeSnapshot();
      observer.unaudited = observer.unaudited.filter((window) => !audited.has(window));
    });
  }

  /** If `step` fails, work goes on without its checkpoint, and a rewind reports that. */
  orLogFailure<Result>(author: Author, step: Promise<Result>): Promise<Result | undefined> {
    return step.catch(async (error) => void (await this.logs.noteFailure(author, error)));
  }

  /** Removes a conversation's log, and every stored version that no other conversation needs. It needs the lock. */
  async erase(conversation: string): Promise<void> {
    const { repository, observer, logs } = this;
    observer.dropWindowsOf(conversation);
    const others = conversationsIn(repository.directory).filter((other) => other !== conversation);
    if (others.length === 0) await removeFolder(repository.directory);
    else {
      // The latest snapshot may hold what the conversation wrote and the workspace no longer has.
      const state = await this.snapshots.loadState();
      if (state.exists) await observer.takeSnapshot().catch(() => state.forget());
      const changes = changesIn((await Promise.all(others.map((other) => logs.read(other)))).flat());
      const blobs = changes.flatMap(({ before, after }) => [before, after]).flatMap((version) => version?.blob ?? []);
      await prune(repository.directory, new Set([...blobs, ...state.blobs()]));
    }
    await logs.remove(conversation);
  }

  private alone<Result>(job: () => Promise<Result>): Promise<Result> {
    return this.environment.neighbours.alone(`checkpoints-${basename(this.repository.directory)}`, job);
  }

  private async prepare(): Promise<void> {
    const { directory, tree } = this.repository;
    const { wasRewound } = this.environment;
    if (!existsSync(join(directory, 'workspace.json'))) {
      createGitDirectory(directory);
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
