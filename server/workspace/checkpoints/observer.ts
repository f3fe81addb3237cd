// Finds what commands change in a workspace, and logs it for the conversations whose windows are open.
// Every method but `markEnded` and `forget` needs the directory's lock.
import { nanoid } from 'nanoid';
import type { Neighbours } from '../../platform/data/neighbours.ts';
import { nameSome, type Path } from '../files/paths.ts';
import { GitError, type Repository } from '../git/git.ts';
import type { Author, Change, Logs } from './log.ts';
import { type Findings, snapshot } from './snapshot.ts';
import { hasSnapshot, loadState, type SnapshotState, saveState } from './snapshot-state.ts';
import { attribute, loadWindows, saveWindows, type Window } from './windows.ts';
import { claimedPaths } from './writes.ts';

export const OTHER_EFFECTS =
  'Whatever commands and MCP tools did beyond the files of the workspace stays, such as installs, requests and changes inside ignored folders.';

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

export class Observer {
  /** The open windows of all servers. */
  private windows: Window[] = [];
  /** What only this server knows of its own windows, by their ids. */
  private readonly runs = new Map<string | undefined, { began: number; ended?: number; latestEpoch(): number }>();
  /** Once git has timed out on this workspace, later snapshots fail at once. */
  private tooSlow?: GitError;

  constructor(
    private readonly repository: Repository,
    private readonly logs: Logs,
    private readonly environment: Environment,
  ) {}

  /** Reads the windows from disk. One whose command is no longer running loses its `server`. */
  load(): void {
    const { neighbours } = this.environment;
    this.windows = loadWindows(this.repository.directory).map(({ server, ...window }) => {
      const run = this.runs.get(window.id);
      if (run) return { ...window, server, began: run.began, ended: run.ended };
      const runsElsewhere = server && server !== neighbours.self() && neighbours.isAlive(server);
      return runsElsewhere ? { ...window, server } : window;
    });
  }

  /** Takes a snapshot, opens a window and gives its id. */
  async open({ conversation, epoch }: Author, background: boolean, latestEpoch: () => number): Promise<string> {
    await this.logs.append(conversation, [{ epoch, lost: OTHER_EFFECTS }], { durably: false });
    const opened = Date.now();
    const { oversized } = await this.takeSnapshot();
    if (oversized.length > 0)
      await this.logs.append(conversation, [{ epoch, lost: `There is too much to keep in ${nameSome(oversized)}.` }]);
    const [id, server] = [nanoid(), this.environment.neighbours.self()];
    await this.save([...this.windows, { conversation, epoch, opened, server, id, background, began: Date.now() }]);
    this.runs.set(id, { began: Date.now(), latestEpoch });
    return id;
  }

  /** Notes the command's end at once, so that waiting for the lock does not count as its running time. */
  markEnded(id: string): void {
    Object.assign(this.runs.get(id) ?? {}, { ended: Date.now() });
  }

  async close(id: string): Promise<void> {
    if (!this.windows.some((window) => window.id === id)) return;
    await this.takeSnapshot().finally(() => this.save(this.windows.filter((window) => window.id !== id)));
  }

  /** If the window could not be closed, the next `load` treats it as left by a crash. */
  forget(id: string): void {
    this.runs.delete(id);
  }

  dropWindowsOf(conversation: string): Promise<void> {
    return this.save(this.windows.filter((window) => window.conversation !== conversation));
  }

  /** Logs what the running commands have done so far. If that fails, the snapshot that closes them says so. */
  async catchUp(): Promise<void> {
    if (this.windows.length > 0) await this.takeSnapshot().catch(() => {});
  }

  /** Keeps changes that Muster made itself from being attributed to the running commands. */
  async markAsSeen(changes: readonly Change[]): Promise<void> {
    if (this.windows.length === 0) return;
    const state = loadState(this.repository);
    for (const { path, after = null } of changes) {
      state.recent.set(path, after);
      state.skipped.delete(path);
    }
    await saveState(this.repository, state);
  }

  async takeSnapshot(): Promise<SnapshotState> {
    const { repository, windows, logs } = this;
    const { hidden, overlapsSince, neighbours } = this.environment;
    const since = Math.min(...windows.map(({ opened }) => opened));
    const note = async (findings: Findings): Promise<void> => {
      if (findings.changes.length + findings.lost.length === 0) return;
      for (const window of windows) window.until = await this.latestEpochOf(window);
      const alone = !overlapsSince(windows.at(-1)?.opened ?? since);
      for (const [conversation, lines] of attribute(windows, findings, alone)) await logs.append(conversation, lines);
    };
    const crashed = windows.filter(({ server }) => !server);
    const writing = claimedPaths(repository.directory, neighbours);
    try {
      if (this.tooSlow) throw this.tooSlow;
      return await snapshot(repository, {
        isExcluded: (path) => writing.has(path) || (hidden !== undefined && path.startsWith(hidden)),
        listener: windows.length > 0 && hasSnapshot(repository) ? { since, note } : undefined,
      });
    } catch (error) {
      if (error instanceof GitError && error.result?.timedOut) this.tooSlow = error;
      for (const window of crashed) await logs.noteFailure(window, error);
      throw error;
    } finally {
      if (crashed.length > 0) await this.save(windows.filter(({ server }) => server));
    }
  }

  /** For another server's command, the end of its journal stands in, since every later epoch is beyond that. */
  private async latestEpochOf({ id, server, conversation, epoch, until = epoch }: Window): Promise<number> {
    if (!server) return until;
    return this.runs.get(id)?.latestEpoch() ?? this.environment.lastSeq(conversation, until).catch(() => until);
  }

  private async save(windows: Window[]): Promise<void> {
    await saveWindows(this.repository.directory, windows);
    this.windows = windows;
  }
}
