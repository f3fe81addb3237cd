// The checkpoints of one workspace. Its conversations share one git directory, and each has a log of its own changes.
// Servers take turns at the directory, and each turn starts from what is on disk.
import { existsSync, rmSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { nanoid } from 'nanoid';
import { messageOf } from '../../shared/text.ts';
import { FROZEN_MS, frozenNeighbour, type Neighbours } from '../workspace/neighbours.ts';
import { keep, MAX_KEPT_BYTES, prune, type Version } from './blobs.ts';
import { type Path, readEntry } from './entries.ts';
import { createGitDirectory, GitError, ignore, type Repository } from './git.ts';
import { writeJson } from './json-file.ts';
import { appendLines, type Change, conversationsIn, type Line, logFile, readLines } from './log.ts';
import { cannotRestore, type Plan, planRewind } from './plan.ts';
import { forgetSeen, hasSnapshot, loadSeen, type Seen, saveSeen, settle } from './seen.ts';
import { type Findings, snapshot } from './snapshot.ts';
import { attribute, loadWindows, nameSome, saveWindows, type Window } from './windows.ts';
import { beginWrite, pathsInWrite } from './writes.ts';

const POLL_MS = 20;
/** How long a git that has outlived its server may need the index. */
const ORPHAN_MS = 2000;
const OTHER_EFFECTS =
  'Whatever commands and MCP tools did beyond the files of the workspace stays, such as installs, requests and changes inside ignored folders.';

export interface Author {
  conversation: string;
  epoch: number;
}

interface Surroundings {
  /** The data folder with a closing slash, if it is inside the workspace. */
  hidden?: Path;
  /** Whether a workspace that holds this one, or lies in it, has been worked in since then. */
  overlapsSince(time: number): boolean;
  neighbours: Neighbours;
  /** Where a conversation's journal ends, which is not before `known`. */
  lastSeq(conversation: string, known: number): Promise<number>;
}

export class Recorder {
  /** Those of all servers, during a turn. */
  private windows: Window[] = [];
  /** What only this server knows of its own windows, by their ids. */
  private readonly runs = new Map<string | undefined, { began: number; ended?: number; latestEpoch(): number }>();
  /** Paths that a write has to itself, or waits to begin on. */
  private readonly claimed = new Map<Path, Promise<unknown>>();
  /** Losses that the disk would not take, by conversation. */
  private readonly unlogged = new Map<string, Line[]>();
  private queue: Promise<unknown> = Promise.resolve();
  /** A folder that was too much for git once is not made to wait again. */
  private tooSlow?: GitError;

  constructor(
    readonly repository: Repository,
    private readonly surroundings: Surroundings,
  ) {}

  /** Records what `write` does to `paths`, which nothing else in Muster writes meanwhile. */
  async write<Result>(author: Author, paths: readonly Path[], write: () => Promise<Result>): Promise<Result> {
    if (paths.length === 0) return write();
    const earlier = paths.map((path) => this.claimed.get(path));
    const turn = Promise.allSettled(earlier).then(async () => {
      const announced = await this.announceWhenFree(author, paths).catch((error) => this.logFailure(author, error));
      try {
        return await write();
      } finally {
        if (announced) await this.safely(author, () => this.complete(author, announced.changes));
        announced?.end();
      }
    });
    for (const path of paths) this.claimed.set(path, turn);
    try {
      return await turn;
    } finally {
      for (const path of paths) if (this.claimed.get(path) === turn) this.claimed.delete(path);
    }
  }

  /** Takes a snapshot and opens a window. Resolves with how to close it, which takes another. */
  async watch(author: Author, background: boolean, latestEpoch: () => number): Promise<() => Promise<void>> {
    const { conversation, epoch } = author;
    const id = nanoid();
    const run = await this.safely(author, async () => {
      await this.log(conversation, [{ epoch, lost: OTHER_EFFECTS }], { durably: false });
      const opened = Date.now();
      const { crowded } = await this.look();
      if (crowded.length > 0)
        await this.log(conversation, [{ epoch, lost: `There is too much to keep in ${nameSome(crowded)}.` }]);
      const server = this.surroundings.neighbours.self();
      await this.setWindows([
        ...this.windows,
        { conversation, epoch, opened, server, id, background, began: Date.now() },
      ]);
      this.runs.set(id, { began: Date.now(), latestEpoch });
      return this.runs.get(id);
    });
    return async () => {
      if (!run) return;
      run.ended = Date.now();
      await this.safely(author, async () => {
        if (!this.windows.some((window) => window.id === id)) return;
        await this.look().finally(() => this.setWindows(this.windows.filter((window) => window.id !== id)));
      });
      this.runs.delete(id);
    };
  }

  async plan(conversation: string, from: number): Promise<Plan> {
    const { directory, tree } = this.repository;
    const logged = conversationsIn(directory).includes(conversation)
      ? await this.inTurn(async () => {
          await this.catchUp();
          return readLines(logFile(directory, conversation));
        })
      : [];
    return planRewind(tree, [...logged, ...(this.unlogged.get(conversation) ?? [])], from);
  }

  /** Removes the conversation's log, and every version that nobody else needs. */
  erase(conversation: string): Promise<void> {
    const { repository } = this;
    const { directory } = repository;
    return this.inTurn(async () => {
      await this.setWindows(this.windows.filter((window) => window.conversation !== conversation));
      this.unlogged.delete(conversation);
      const others = conversationsIn(directory).filter((other) => other !== conversation);
      if (others.length === 0) return rm(directory, { recursive: true });
      // The latest snapshot may hold what the conversation wrote and the workspace no longer has.
      try {
        if (hasSnapshot(repository)) await settle(repository, await this.look());
      } catch {
        forgetSeen(repository);
      }
      const lines = (await Promise.all(others.map((other) => readLines(logFile(directory, other))))).flat();
      const versions = lines.flatMap((line) => ('lost' in line ? [] : [line.before, line.after]));
      await prune(directory, new Set(versions.flatMap((version) => version?.blob ?? [])), hasSnapshot(repository));
      await rm(logFile(directory, conversation), { force: true });
    });
  }

  /** Waits for another server's write to any of the paths. */
  private async announceWhenFree(author: Author, paths: readonly Path[]) {
    for (const deadline = Date.now() + FROZEN_MS; ; await sleep(POLL_MS)) {
      const announced = await this.inTurn(async () => {
        const taken = pathsInWrite(this.repository.directory, this.surroundings.neighbours);
        return paths.some((path) => taken.has(path)) ? undefined : this.announce(author, paths);
      });
      if (announced) return announced;
      if (Date.now() > deadline) throw frozenNeighbour();
    }
  }

  private async announce({ conversation, epoch }: Author, paths: readonly Path[]) {
    await this.catchUp();
    const at = Date.now();
    const lines: Line[] = [];
    for (const path of paths) lines.push(await this.lineFor(epoch, path, (before) => ({ epoch, path, before, at })));
    await this.log(conversation, lines);
    const end = beginWrite(this.repository.directory, this.surroundings.neighbours, paths);
    return { changes: lines.filter((line) => 'path' in line), end };
  }

  private async complete({ conversation, epoch }: Author, announced: readonly Change[]): Promise<void> {
    const lines: Line[] = [];
    for (const change of announced)
      lines.push(await this.lineFor(epoch, change.path, (after) => ({ ...change, after })));
    await this.log(conversation, lines, { durably: false });

    // The commands that run meanwhile did not do this.
    if (this.windows.length === 0) return;
    const seen = loadSeen(this.repository);
    for (const line of lines) {
      if ('lost' in line) continue;
      seen.recent.set(line.path, line.after ?? null);
      seen.skipped.delete(line.path);
    }
    await saveSeen(this.repository, seen);
  }

  private async lineFor(epoch: number, path: Path, describe: (version: Version) => Change): Promise<Line> {
    const { directory, tree } = this.repository;
    try {
      return describe(await keep(directory, readEntry(tree, path, MAX_KEPT_BYTES)));
    } catch (error) {
      return { epoch, lost: cannotRestore(path, error) };
    }
  }

  /** Logs what the running commands have done so far. If that fails, the snapshot that closes them says so. */
  private async catchUp(): Promise<void> {
    if (this.windows.length > 0) await this.look().catch(() => {});
  }

  private async look(): Promise<Seen> {
    const { repository, windows } = this;
    const { hidden, overlapsSince, neighbours } = this.surroundings;
    const since = Math.min(...windows.map(({ opened }) => opened));
    const note = async (findings: Findings): Promise<void> => {
      if (findings.changes.length + findings.lost.length === 0) return;
      for (const window of windows) window.until = await this.latestEpochOf(window);
      const alone = !overlapsSince(windows.at(-1)?.opened ?? since);
      for (const [conversation, lines] of attribute(windows, findings, alone)) await this.log(conversation, lines);
    };
    const crashed = windows.filter(({ server }) => !server);
    const writing = pathsInWrite(repository.directory, neighbours);
    try {
      if (this.tooSlow) throw this.tooSlow;
      return await snapshot(repository, {
        passOver: (path) => writing.has(path) || (hidden !== undefined && path.startsWith(hidden)),
        observer: windows.length > 0 && hasSnapshot(repository) ? { since, note } : undefined,
      });
    } catch (error) {
      if (error instanceof GitError && error.details.timedOut) this.tooSlow = error;
      for (const window of crashed) await this.logFailure(window, error);
      throw error;
    } finally {
      if (crashed.length > 0) await this.setWindows(windows.filter(({ server }) => server));
    }
  }

  /** For another server's command, the end of its journal serves: every later epoch is beyond that. */
  private async latestEpochOf({ id, server, conversation, epoch, until = epoch }: Window): Promise<number> {
    if (!server) return until;
    return this.runs.get(id)?.latestEpoch() ?? this.surroundings.lastSeq(conversation, until).catch(() => until);
  }

  private async setWindows(windows: Window[]): Promise<void> {
    await saveWindows(this.repository.directory, windows);
    this.windows = windows;
  }

  private log(conversation: string, lines: readonly Line[], options?: { durably: boolean }): Promise<void> {
    return appendLines(logFile(this.repository.directory, conversation), lines, options);
  }

  private async logFailure({ conversation, epoch }: Author, error: unknown): Promise<void> {
    const line = { epoch, lost: `Some changes have no checkpoint: ${messageOf(error)}.` };
    await this.log(conversation, [line]).catch(() =>
      this.unlogged.set(conversation, [...(this.unlogged.get(conversation) ?? []), line]),
    );
  }

  /** Work goes on without its checkpoint, and a rewind says so. */
  private safely<Result>(author: Author, job: () => Promise<Result>): Promise<Result | undefined> {
    return this.inTurn(job).catch(async (error) => void (await this.logFailure(author, error)));
  }

  private inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const name = `checkpoints-${basename(this.repository.directory)}`;
    const result = this.queue.then(() => this.surroundings.neighbours.alone(name, () => this.prepare().then(job)));
    this.queue = result.catch(() => {});
    return result;
  }

  private async prepare(): Promise<void> {
    const { directory, tree } = this.repository;
    const { hidden, neighbours } = this.surroundings;
    if (!existsSync(join(directory, 'workspace.json'))) {
      createGitDirectory(directory);
      if (hidden) ignore(directory, [hidden]);
      await writeJson(join(directory, 'workspace.json'), tree);
    }
    // No other server has its turn, so a lock of git's is what a crash left.
    const lock = join(directory, 'index.lock');
    const age = (): number => Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    while (Math.abs(age()) < ORPHAN_MS) await sleep(POLL_MS);
    rmSync(lock, { force: true });

    this.windows = loadWindows(directory).map(({ server, ...window }) => {
      const run = this.runs.get(window.id);
      if (run) return { ...window, server, began: run.began, ended: run.ended };
      return server && server !== neighbours.self() && neighbours.isAlive(server) ? { ...window, server } : window;
    });
  }
}
