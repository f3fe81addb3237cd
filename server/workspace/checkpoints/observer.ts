// Finds what commands change in a workspace, and logs it for the conversations whose windows are open.
// All but `hasEnded` and `forget` must happen in a turn at the directory.
import { nanoid } from 'nanoid';
import type { Neighbours } from '../../platform/data/neighbours.ts';
import type { Path } from '../files/entries.ts';
import { GitError, type Repository } from '../git/git.ts';
import type { Author, Change, Logs } from './log.ts';
import { hasSnapshot, loadSeen, type Seen, saveSeen } from './seen.ts';
import { type Findings, snapshot } from './snapshot.ts';
import { attribute, loadWindows, nameSome, saveWindows, type Window } from './windows.ts';
import { pathsInWrite } from './writes.ts';

export const OTHER_EFFECTS =
  'Whatever commands and MCP tools did beyond the files of the workspace stays, such as installs, requests and changes inside ignored folders.';

export interface Surroundings {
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
  /** Those of all servers. */
  private windows: Window[] = [];
  /** What only this server knows of its own windows, by their ids. */
  private readonly runs = new Map<string | undefined, { began: number; ended?: number; latestEpoch(): number }>();
  /** A folder that was too much for git once is not made to wait again. */
  private tooSlow?: GitError;

  constructor(
    private readonly repository: Repository,
    private readonly logs: Logs,
    private readonly surroundings: Surroundings,
  ) {}

  /** Begins a turn. A window whose command nobody runs any longer loses its server. */
  load(): void {
    const { neighbours } = this.surroundings;
    this.windows = loadWindows(this.repository.directory).map(({ server, ...window }) => {
      const run = this.runs.get(window.id);
      if (run) return { ...window, server, began: run.began, ended: run.ended };
      return server && server !== neighbours.self() && neighbours.isAlive(server) ? { ...window, server } : window;
    });
  }

  /** Takes a snapshot, opens a window and gives its id. */
  async open({ conversation, epoch }: Author, background: boolean, latestEpoch: () => number): Promise<string> {
    await this.logs.append(conversation, [{ epoch, lost: OTHER_EFFECTS }], { durably: false });
    const opened = Date.now();
    const { crowded } = await this.look();
    if (crowded.length > 0)
      await this.logs.append(conversation, [{ epoch, lost: `There is too much to keep in ${nameSome(crowded)}.` }]);
    const [id, server] = [nanoid(), this.surroundings.neighbours.self()];
    await this.save([...this.windows, { conversation, epoch, opened, server, id, background, began: Date.now() }]);
    this.runs.set(id, { began: Date.now(), latestEpoch });
    return id;
  }

  /** The wait for the turn that closes a window is not the command's time. */
  hasEnded(id: string): void {
    Object.assign(this.runs.get(id) ?? {}, { ended: Date.now() });
  }

  async close(id: string): Promise<void> {
    if (!this.windows.some((window) => window.id === id)) return;
    await this.look().finally(() => this.save(this.windows.filter((window) => window.id !== id)));
  }

  /** If the window could not be closed, the next turn takes it for one that a crash left. */
  forget(id: string): void {
    this.runs.delete(id);
  }

  dropWindowsOf(conversation: string): Promise<void> {
    return this.save(this.windows.filter((window) => window.conversation !== conversation));
  }

  /** Logs what the running commands have done so far. If that fails, the snapshot that closes them says so. */
  async catchUp(): Promise<void> {
    if (this.windows.length > 0) await this.look().catch(() => {});
  }

  /** The commands that are running did not make these changes. */
  async excuse(changes: readonly Change[]): Promise<void> {
    if (this.windows.length === 0) return;
    const seen = loadSeen(this.repository);
    for (const { path, after = null } of changes) {
      seen.recent.set(path, after);
      seen.skipped.delete(path);
    }
    await saveSeen(this.repository, seen);
  }

  async look(): Promise<Seen> {
    const { repository, windows, logs } = this;
    const { hidden, overlapsSince, neighbours } = this.surroundings;
    const since = Math.min(...windows.map(({ opened }) => opened));
    const note = async (findings: Findings): Promise<void> => {
      if (findings.changes.length + findings.lost.length === 0) return;
      for (const window of windows) window.until = await this.latestEpochOf(window);
      const alone = !overlapsSince(windows.at(-1)?.opened ?? since);
      for (const [conversation, lines] of attribute(windows, findings, alone)) await logs.append(conversation, lines);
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
      for (const window of crashed) await logs.noteFailure(window, error);
      throw error;
    } finally {
      if (crashed.length > 0) await this.save(windows.filter(({ server }) => server));
    }
  }

  /** For another server's command, the end of its journal serves: every later epoch is beyond that. */
  private async latestEpochOf({ id, server, conversation, epoch, until = epoch }: Window): Promise<number> {
    if (!server) return until;
    return this.runs.get(id)?.latestEpoch() ?? this.surroundings.lastSeq(conversation, until).catch(() => until);
  }

  private async save(windows: Window[]): Promise<void> {
    await saveWindows(this.repository.directory, windows);
    this.windows = windows;
  }
}
