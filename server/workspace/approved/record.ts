// What the data folder holds about one guarded folder. A name is a path relative to that folder.
import { readFileSync } from 'node:fs';
import type { Reach } from './reach.ts';
import type { Version } from './versions.ts';

export interface Waiting {
  /** None if the change is a deletion. */
  version?: Version;
  /**
   * `command` if it appeared while one ran. `user` if the user brought the team's content back, as by a checkout.
   * `unknown` if Muster had never looked at the file, so that it may be anyone's.
   */
  origin: 'command' | 'user' | 'unknown';
  /** When the file was given its approved content again, which it is to hold meanwhile. */
  putBackAt?: number;
}

export interface FolderRecord {
  root: string;
  /** Where git would run something from. */
  hookPaths: string[];
  /** What the hooks that Muster runs name in the folder. */
  scripts?: string[];
  reach: Reach;
  approved: Map<string, Version>;
  waiting: Map<string, Waiting>;
  /**
   * What the team wrote or committed and nobody approved, by blob id and name. It waits whenever it comes back, as by a
   * rewind or a checkout. Whatever else is in the repository's history is the user's.
   */
  unapproved: Set<string>;
  /** Changes when a repository begins or ends at the folder or above it. */
  repositoryStamp: string;
  /** A command made the repository, and its commits are not in `unapproved` yet. */
  isNewRepository?: boolean;
}

export const newRecord = (root: string): FolderRecord => ({
  root,
  hookPaths: [],
  reach: { tops: new Map(), ways: new Map() },
  approved: new Map(),
  waiting: new Map(),
  unapproved: new Set(),
  repositoryStamp: '',
});

export const recordText = (record: FolderRecord): string =>
  JSON.stringify(record, (_, value) =>
    value instanceof Map ? { map: [...value] } : value instanceof Set ? { set: [...value] } : value,
  );

export const readRecord = (file: string): FolderRecord =>
  JSON.parse(readFileSync(file, 'utf8'), (_, value) =>
    Array.isArray(value?.map) ? new Map(value.map) : value?.set ? new Set(value.set) : value,
  );
