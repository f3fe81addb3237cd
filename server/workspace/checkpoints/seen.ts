// A workspace as the latest snapshot saw it: git's index, and what is kept beside that.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LINK, type Path } from '../files/entries.ts';
import { readJson, writeJson } from '../files/json-file.ts';
import type { Version } from '../git/blobs.ts';
import type { Repository } from '../git/git.ts';
import { addToIndex, commitIndex, setIndexed } from '../git/git-index.ts';

export interface Seen {
  /** Versions that outrank the index. With a few of these a snapshot needs no git but its scan. */
  recent: Map<Path, Version>;
  /** What is not kept, because it is ignored, huge or unreadable, with a stamp that changes when it does. */
  skipped: Map<Path, string>;
  /** What was left out for good, because there was too much of it. */
  crowded: Path[];
}

type Stored = [[Path, Version][], [Path, string][], Path[]];

export const hasSnapshot = ({ directory }: Repository): boolean => existsSync(join(directory, 'seen.json'));

export function loadSeen({ directory }: Repository): Seen {
  const [recent, skipped, crowded] = readJson<Stored>(join(directory, 'seen.json'), [[], [], []]);
  return { recent: new Map(recent), skipped: new Map(skipped), crowded };
}

export const saveSeen = ({ directory }: Repository, { recent, skipped, crowded }: Seen): Promise<void> =>
  writeJson(join(directory, 'seen.json'), [[...recent], [...skipped], crowded] satisfies Stored);

export function forgetSeen({ directory }: Repository): void {
  for (const name of ['seen.json', 'modes.json', 'index']) rmSync(join(directory, name), { force: true });
  writeFileSync(join(directory, 'HEAD'), 'ref: refs/heads/none\n');
}

/** The permissions of indexed files, where they are not the 644 or 755 that git would say. */
export const loadModes = ({ directory }: Repository): Map<Path, number> =>
  new Map(readJson<[Path, number][]>(join(directory, 'modes.json'), []));

/** Moves the recent versions into the index, and adds the files of `more`, given with their modes, as they are now. */
export async function settle(repository: Repository, seen: Seen, more = new Map<Path, number>()): Promise<void> {
  const modes = loadModes(repository);
  const recentModes = [...seen.recent].map(([path, version]) => [path, version?.mode ?? 0o644] as const);
  for (const [path, mode] of [...recentModes, ...more]) {
    if ([0o644, 0o755, LINK].includes(mode)) modes.delete(path);
    else modes.set(path, mode);
  }
  await writeJson(join(repository.directory, 'modes.json'), [...modes]);
  await setIndexed(repository, seen.recent);
  await addToIndex(repository, [...more.keys()]);
  await commitIndex(repository, 'Checkpoint');
  seen.recent.clear();
  await saveSeen(repository, seen);
}
