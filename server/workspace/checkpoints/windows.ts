// A window is the time for which a command runs. The changes that a snapshot finds are attributed to the windows
// that were open since the snapshot before it.
import { closeSync, constants, fstatSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { readJson } from '../files/json-file.ts';
import type { Path } from '../files/paths.ts';
import { syncSoon } from '../files/sync-soon.ts';

export interface CommandTraits {
  background?: boolean;
  /** It has a git directory of its own, so whatever happens in the user's is someone else's doing. */
  hasOwnGit?: boolean;
  /** Whether its text has the last part of this path as a word. */
  names?(path: Path): boolean;
  /** The times of its own process, filled in as they come. */
  ran?: { started?: number; exited?: number };
}

export interface Window extends CommandTraits {
  conversation: string;
  epoch: number;
  agent?: string;
  /** When the snapshot before it began. */
  opened: number;
  /** The latest epoch that its command is known to have run in. */
  until?: number;
  /** The server that runs its command. A window that a crash left open has none. */
  server?: string;
  id?: string;
  began?: number;
  ended?: number;
  /** Its command succeeded, and was not stopped. */
  finished?: boolean;
}

export const windowsFile = (directory: string): string => join(directory, 'windows.json');

/** A power cut can leave the file half written, and so can a read without the lock. */
export const loadWindows = (directory: string): Window[] =>
  unlessFails(() => readJson<Window[]>(windowsFile(directory), [])) ?? [];

/** Writes over the old text in one call. To replace or empty a file would make ext4 go to the disk. */
export function saveWindows(directory: string, windows: readonly Window[]): void {
  const descriptor = openSync(windowsFile(directory), constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    writeSync(descriptor, JSON.stringify(windows).padEnd(fstatSync(descriptor).size));
  } finally {
    closeSync(descriptor);
  }
  syncSoon(windowsFile(directory));
}
