// The checkpoints of one workspace. Its conversations share one git directory, and each has a log of its own changes.
// Servers take turns at the directory, and each turn starts from what is on disk.
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { FROZEN_MS, frozenNeighbour } from '../../platform/data/neighbours.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { type Path, readEntry } from '../files/entries.ts';
import { writeJson } from '../files/json-file.ts';
import { removeFolder } from '../files/remove-folder.ts';
import { keep, MAX_KEPT_BYTES, prune, type Version } from '../git/blobs.ts';
import { createGitDirectory, ignore, type Repository } from '../git/git.ts';
import { type Author, type Change, conversationsIn, type Line, Logs } from './log.ts';
import { Observer, type Surroundings } from './observer.ts';
import { settleTransaction } from './rewind/abandoned.ts';
import { cannotRestore, type Plan, planRewind } from './rewind/plan.ts';
import { type Begin, Transactions } from './rewind/transactions.ts';
import { forgetSeen, hasSnapshot, settle } from './seen.ts';
import { beginWrite, pathsInWrite } from './writes.ts';

const POLL_MS = 20;
/** How long a git that has outlived its server may need the index. */
const ORPHAN_MS = 2000;

const changesIn = (lines: readonly Line[]): Change[] => lines.filter((line) => 'path' in line);

export class Recorder {
  private readonly logs: Logs;
  private readonly observer: Observer;
  private readonly transactions: Transactions;
  private readonly claiming = keyedMutex();

  constructor(
    readonly repository: Repository,
    private readonly surroundings: Surroundings,
  ) {
    this.logs = new Logs(repository.directory);
    this.observer = new Observer(repository, this.logs, surroundings);
    this.transactions = new Transactions(repository, surroundings.neighbours);
  }

  /** Records what `write` does to `paths`, which nothing else in Muster writes meanwhile. It is told which have a way back. */
  async write<Result>(
    author: Author,
    paths: readonly Path[],
    write: (recorded: Set<Path>) => Promise<Result>,
  ): Promise<Result> {
    if (paths.length === 0) return write(new Set());
    return this.claiming(async () => {
      const announced = await this.safely(author, this.announceWhenFree(author, paths));
      try {
        return await write(new Set(announced?.changes.map(({ path }) => path)));
      } finally {
        if (announced) await this.safely(author, this.complete(author, announced.changes));
        announced?.end();
      }
    }, paths);
  }

  /** A `write` that is taken back if it throws, or if the server dies in it. */
  async transact<Result>(
    author: Author,
    paths: readonly Path[],
    { isRewind }: { isRewind: boolean },
    write: (begin: Begin, recorded: Set<Path>) => Promise<Result>,
  ): Promise<Result> {
    const { begin, abandon, end } = this.transactions.create(author, isRewind);
    try {
      const result = await this.write(author, paths, (recorded) => write(begin, recorded));
      end();
      return result;
    } catch (error) {
      abandon();
      await this.safely(author, this.recover());
      throw error;
    }
  }

  /** Settles the transactions that nobody will finish, as every turn does first. */
  recover(): Promise<void> {
    return this.inTurn(async () => {});
  }

  /** Takes a snapshot and opens a window. Resolves with how to close it, which takes another. */
  async watch(author: Author, background: boolean, latestEpoch: () => number): Promise<() => Promise<void>> {
    const { observer } = this;
    const opening = this.inTurn(() => observer.open(author, background, latestEpoch));
    const id = await this.safely(author, opening);
    return async () => {
      if (!id) return;
      observer.hasEnded(id);
      const closing = this.inTurn(() => observer.close(id));
      await this.safely(author, closing);
      observer.forget(id);
    };
  }

  /** How to take back the conversation's changes from epoch `from` on, as far as `counts` accepts their lines. */
  async plan(conversation: string, from: number, counts: (line: Line) => boolean = () => true): Promise<Plan> {
    const { directory, tree } = this.repository;
    const read = async () => (await this.logs.read(conversation)).filter(counts);
    const hasLog = conversationsIn(directory).includes(conversation);
    return planRewind(tree, await (hasLog ? this.inTurn(() => this.observer.catchUp().then(read)) : read()), from);
  }

  /** Removes the conversation's log, and every version that nobody else needs. */
  erase(conversation: string): Promise<void> {
    const { repository, observer, logs } = this;
    const { directory } = repository;
    return this.inTurn(async () => {
      await observer.dropWindowsOf(conversation);
      const others = conversationsIn(directory).filter((other) => other !== conversation);
      if (others.length === 0) await removeFolder(directory);
      else {
        // The latest snapshot may hold what the conversation wrote and the workspace no longer has.
        try {
          if (hasSnapshot(repository)) await settle(repository, await observer.look());
        } catch {
          forgetSeen(repository);
        }
        const changes = changesIn((await Promise.all(others.map((other) => logs.read(other)))).flat());
        const blobs = changes.flatMap(({ before, after }) => [before?.blob ?? [], after?.blob ?? []].flat());
        await prune(directory, new Set(blobs), hasSnapshot(repository));
      }
      await logs.remove(conversation);
    });
  }

  /** Waits for another server's write to any of the paths. */
  private async announceWhenFree(author: Author, paths: readonly Path[]) {
    for (let patience: AbortSignal | undefined; ; await sleep(POLL_MS)) {
      const announced = await this.inTurn(async () => {
        const taken = pathsInWrite(this.repository.directory, this.surroundings.neighbours);
        return paths.some((path) => taken.has(path)) ? undefined : this.announce(author, paths);
      });
      if (announced) return announced;
      patience ??= timeoutSignal(FROZEN_MS);
      if (patience.aborted) throw frozenNeighbour();
    }
  }

  private async announce({ conversation, epoch }: Author, paths: readonly Path[]) {
    await this.observer.catchUp();
    const at = Date.now();
    const lines: Line[] = [];
    for (const path of paths) lines.push(await this.lineFor(epoch, path, (before) => ({ epoch, path, before, at })));
    await this.logs.append(conversation, lines);
    const end = beginWrite(this.repository.directory, this.surroundings.neighbours, paths);
    return { changes: changesIn(lines), end };
  }

  private complete({ conversation, epoch }: Author, announced: readonly Change[]): Promise<void> {
    return this.inTurn(async () => {
      const lines: Line[] = [];
      for (const change of announced)
        lines.push(await this.lineFor(epoch, change.path, (after) => ({ ...change, after })));
      await this.logs.append(conversation, lines, { durably: false });
      await this.observer.excuse(changesIn(lines));
    });
  }

  private async lineFor(epoch: number, path: Path, describe: (version: Version) => Change): Promise<Line> {
    const { directory, tree } = this.repository;
    try {
      return describe(await keep(directory, readEntry(tree, path, MAX_KEPT_BYTES)));
    } catch (error) {
      return { epoch, lost: cannotRestore(path, error) };
    }
  }

  /** Work goes on without its checkpoint, and a rewind says so. */
  private safely<Result>(author: Author, step: Promise<Result>): Promise<Result | undefined> {
    return step.catch(async (error) => void (await this.logs.noteFailure(author, error)));
  }

  private inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const name = `checkpoints-${basename(this.repository.directory)}`;
    return this.surroundings.neighbours.alone(name, () => this.prepare().then(job));
  }

  private async prepare(): Promise<void> {
    const { directory, tree } = this.repository;
    const { hidden } = this.surroundings;
    if (!existsSync(join(directory, 'workspace.json'))) {
      createGitDirectory(directory);
      if (hidden) ignore(directory, [hidden]);
      await writeJson(join(directory, 'workspace.json'), tree);
    }
    // No other server has its turn, so a lock of git's is what a crash left.
    const lock = join(directory, 'index.lock');
    if (existsSync(lock)) {
      const age = (): number => Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      while (Math.abs(age()) < ORPHAN_MS) await sleep(POLL_MS);
      rmSync(lock, { force: true });
    }
    this.observer.load();
    await this.transactions.settleAbandoned(async (intent) => {
      const happened = intent.isRewind && (await this.surroundings.wasRewound(intent.conversation, intent.epoch));
      await this.observer.excuse(await settleTransaction(this.repository, this.logs, intent, happened));
    });
  }
}
