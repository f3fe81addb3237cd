// What every part of a sync is given, and what it gives back.
import type { Path } from '../files/paths.ts';
import type { Side } from './side.ts';

export interface Both<Value> {
  /** In the user's git directory. */
  real: Value;
  /** In the sandbox's. */
  copy: Value;
}

/** How the last sync left one repository: the base of a three-way merge. A side that differs from it has changed since. */
export interface Seen {
  refs: Record<string, string>;
  stash: Both<string[]>;
  /** The stamps of the index, of operations' files and, as `in NAME`, of the files that only go in. */
  files: Record<Path, Both<string>>;
  /** The copy's configuration as Muster last made it from the user's. */
  settings: [string, string[]][];
  /** The keys that commands have set in the copy, and that the agent knows to be there alone. */
  told: string[];
  /** The latest commits, tags and stashes that came from the sandbox. Only these may be dropped without a trace. */
  teams: string[];
  /** By worktree, the gitlinks that `git status` is kept out of. */
  parked: Record<Path, Path[]>;
}

export const nothingSeen = (): Seen => ({
  refs: {},
  stash: { real: [], copy: [] },
  files: {},
  settings: [],
  told: [],
  teams: [],
  parked: {},
});

/** A git directory that has a HEAD and an index. */
export interface Worktree extends Both<Side> {
  /** The folder of its files, if that is known. */
  tree?: string;
}

/** One repository and its copy. The sides are the directories that hold its refs, objects and configuration. */
export interface Pair extends Both<Side> {
  /** Those that commands work in. Any others are the user's alone. */
  worktrees: [Worktree, ...Worktree[]];
  seen: Seen;
  /** The folder that commands can write. */
  workspace: string;
  /** A folder that only Muster can write. Git finds it at `SCRATCH`. */
  scratch: string;
  /** Tells the agent. */
  note(text: string): void;
  /** Asks for another sync, because a side has changed in the middle of this one. The agent is told of an `obstacle` that stays. */
  retry(obstacle?: string): void;
}

/** What one part has found to do. */
export interface Plan {
  /** The objects that the user's repository must have before `apply`. */
  objects: string[];
  /** `whole` are those commits among them that have arrived with all of their history. */
  apply(whole: ReadonlySet<string>): Promise<void>;
}

const MAX_TEAMS = 2000;

export function rememberAsTeams({ seen }: Pair, ids: readonly string[]): void {
  seen.teams = [...seen.teams, ...ids.slice(0, MAX_TEAMS)].slice(-MAX_TEAMS);
}

export const isObjectId = (text = ''): boolean => /^[\da-f]{40}([\da-f]{24})?$/.test(text);
