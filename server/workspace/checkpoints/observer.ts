// Finds what commands change in a workspace, and logs it for the conversations whose windows are open.
// Every method but `markEnded` and `forget` needs the directory's lock.
import { nanoid } from 'nanoid';
import type { Neighbours } from '../../platform/data/neighbours.ts';
import { nameSome, type Path } from '../files/paths.ts';
import { TICK_MS } from '../files/stamps.ts';
import { GitError, type Repository } from '../git/git.ts';
import { attribute } from './authorship/attribute.ts';
import { Reflog, type Switches } from './authorship/reflog.ts';
import type { Author, Change, Logs } from './log.ts';
import type { Found } from './snapshot/compare.ts';
import type { Findings, Snapshots } from './snapshot/snapshot.ts';
import { type CommandTraits, loadWindows, saveWindows, type Window } from './windows.ts';
import { claimedPaths } from './writes.ts';

/** What one workspace's checkpoints need to know about the rest of Muster. */
export interface Environment {
  /** The data folder with a closing slash, if it is inside the workspace. */
  hidden?: Path;
  /** Whether a workspace that holds this one, or lies in it, has been worked in since then. */
  overlapsSince(time: number): boolean;
  neighbours: Neighbours;
  /** Where a conversation's journal ends, which is not before `known`. */
  lastSeq(conversation: string, known: number): Promise<number>;
  /** Whether a conversation's journal has a rewind at `seq` or later. */
  wasRewound(conversation: string, seq: number): Promise<boolean>;
}

type Run = Pick<Window, 'began' | 'ended' | 'finished' | 'names' | 'ran'> & { latestEpoch(): number };

export class Observer {
  /** This server's windows that have closed since the last audit, which may yet find changes of theirs. */
  unaudited: Window[] = [];
  /** The open windows of all servers. */
  private windows: Window[] = [];
  /** What only this server knows of its own windows, by their ids. */
  private readonly runs = new Map<string | undefined, Run>();
  private readonly reflog: Reflog;
  /** Once git has timed out on this workspace, later snapshots fail at once. */
  private tooSlow?: GitError;

  constructor(
    private readonly repository: Repository,
    private readonly snapshots: Snapshots,
    private readonly logs: Logs,
    private readonly environment: Environment,
  ) {
    this.reflog = new Reflog(repository.tree);
  }

  get needsAudit(): boolean {
    return this.unaudited.length + this.runs.size > 0;
  }

  /** Reads the windows from disk. One whose command is no longer running loses its `server`. */
  load(): void {
    const { neighbours } = this.environment;
    this.windows = loadWindows(this.repository.directory).map(({ server, ...window }) => {
      const run = this.runs.get(window.id);
      if (run) return { ...window, server, ...run };
      const runsElsewhere = server && server !== neighbours.self() && neighbours.isAlive(server);
      return runsElsewhere ? { ...window, server } : window;
    });
  }

  /** Takes a snapshot, opens a window and gives its id. */
  async open(
    { conversation, epoch, agent }: Author,
    traits: CommandTraits,
    latestEpoch: () => number,
  ): Promise<string> {
    const { logs } = this;
    await logs.append(conversation, [{ epoch, ranCommand: true }], { durably: false });
    const opened = Date.now();
    await this.takeSnapshot();
    const oversized = [...this.snapshots.oversized];
    if (oversized.length > 0) {
      const lost = `There is too much to keep in ${nameSome(oversized)}.`;
      await logs.append(conversation, [{ epoch, lost }], { durably: false });
    }
    const [id, server, began] = [nanoid(), this.environment.neighbours.self(), Date.now()];
    this.save([...this.windows, { conversation, epoch, agent, opened, server, id, ...traits, began }]);
    this.runs.set(id, { began, names: traits.names, ran: traits.ran, latestEpoch });
    return id;
  }

  /** Notes the command's end at once, so that waiting for the lock does not count as its running time. */
  markEnded(id: string, finished: boolean): void {
    Object.assign(this.runs.get(id) ?? {}, { ended: Date.now(), finished });
  }

  async close(id: string): Promise<void> {
    const window = this.windows.find((open) => open.id === id);
    if (!window) return;
    this.unaudited.push({ ...window, until: await this.latestEpochOf(window) });
    await this.takeSnapshot().finally(() => this.save(this.windows.filter((open) => open.id !== id)));
  }

  /** If the window could not be closed, the next `load` treats it as left by a crash. */
  forget(id: string): void {
    this.runs.delete(id);
  }

  dropWindowsOf(conversation: string): void {
    this.unaudited = this.unaudited.filter((window) => window.conversation !== conversation);
    this.save(this.windows.filter((window) => window.conversation !== conversation));
  }

  /** Logs what the running commands have done so far. If that fails, the snapshot that closes them says so. */
  async catchUp(): Promise<void> {
    if (this.windows.length > 0) await this.takeSnapshot().catch(() => {});
  }

  /** Keeps changes that Muster made itself from being attributed to the running commands. */
  async markAsSeen(changes: readonly Change[]): Promise<void> {
    const state = this.windows.length > 0 ? await this.snapshots.loadState() : undefined;
    if (!state?.exists) return;
    await state.save({
      recent: changes.map(({ path, after = null }) => [path, [after]]),
      skipped: changes.map(({ path }) => [path, null]),
    });
  }

  async takeSnapshot(): Promise<void> {
    const { repository, windows, logs, reflog } = this;
    const areCommandsRunning = windows.length > 0;
    const crashed = windows.filter(({ server }) => !server);
    const postponed = claimedPaths(repository.directory, this.environment.neighbours);
    const note = async ({ changes, late, lost }: Findings): Promise<void> => {
      await this.log(windows, changes, lost, reflog.readNew());
      for (const change of late) await this.log(this.windowsAround(change), [change]);
    };
    try {
      if (this.tooSlow) throw this.tooSlow;
      if (areCommandsRunning) await reflog.untilGitIsDone();
      await this.snapshots.take({ postponed, areCommandsRunning, note });
      if (!areCommandsRunning) reflog.readNew();
    } catch (error) {
      if (error instanceof GitError && error.result?.timedOut) this.tooSlow = error;
      for (const window of crashed) await logs.noteFailure(window, error);
      throw error;
    } finally {
      if (crashed.length > 0) this.save(windows.filter(({ server }) => server));
    }
  }

  /** The windows that were open when the file last changed. */
  private windowsAround({ stats }: Found): Window[] {
    const time = stats?.ctimeMs ?? 0;
    return [...this.unaudited, ...this.windows].filter(
      ({ began = Infinity, ended = Infinity }) => began - TICK_MS <= time && time <= ended,
    );
  }

  private async log(windows: Window[], changes: Found[], lost: Path[] = [], switches?: Switches): Promise<void> {
    const latest = windows.at(-1);
    if (!latest || changes.length + lost.length === 0) return;
    for (const window of windows) if (this.windows.includes(window)) window.until = await this.latestEpochOf(window);
    const { overlapsSince, neighbours } = this.environment;
    const [server, isAlone] = [neighbours.self(), !overlapsSince(latest.opened)];
    const circumstances = { tree: this.repository.tree, windows, server, isAlone, reflog: this.reflog, switches };
    for (const [conversation, lines] of await attribute(changes, lost, circumstances))
      await this.logs.append(conversation, lines, { durably: false });
  }

  /** For another server's command, the end of its journal stands in, since every later epoch is beyond that. */
  private async latestEpochOf({ id, server, conversation, epoch, until = epoch }: Window): Promise<number> {
    if (!server) return until;
    return this.runs.get(id)?.latestEpoch() ?? this.environment.lastSeq(conversation, until).catch(() => until);
  }

  private save(windows: Window[]): void {
    saveWindows(this.repository.directory, windows);
    this.windows = windows;
  }
}
