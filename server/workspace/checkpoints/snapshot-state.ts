// A workspace as the latest snapshot saw it: git's index, and the files that are kept beside it.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LINK } from '../files/entries.ts';
import { readJson, writeJson } from '../files/json-file.ts';
import type { Path } from '../files/paths.ts';
import type { Version } from '../git/blobs.ts';
import type { Repository } from '../git/git.ts';
import { addToIndex, commitIndex, setIndexed } from '../git/git-index.ts';

export interface SnapshotState {
  /** Versions that are newer than the index. While they are few, a snapshot runs git only for its scan. */
  recent: Map<Path, Version>;
  /** What is not stored, because it is ignored, huge or unreadable, with a stamp that changes when it does. */
  skipped: Map<Path, string>;
  /** What was left out for good, because it was over the size limits. */
  oversized: Path[];
}

type Stored = [[Path, Version][], [Path, string][], Path[]];

export const hasSnapshot = ({ directory }: Repository): boolean => existsSync(join(directory, 'seen.json'));

export function loadState({ directory }: Repository): SnapshotState {
  const [recent, skipped, oversized] = readJson<Stored>(join(directory, 'seen.json'), [[], [], []]);
  return { recent: new Map(recent), skipped: new Map(skipped), oversized };
}

export const saveState = ({ directory }: Repository, { recent, skipped, oversized }: SnapshotState): Promise<void> =>
  writeJson(join(directory, 'seen.json'), [[...recent], [...skipped], oversized] satisfies Stored);

export function forgetSnapshot({ directory }: Repository): void {
  for (const name of ['seen.json', 'modes.json', 'index']) rmSync(join(directory, name), { force: true });
  writeFileSync(join(directory, 'HEAD'), 'ref: refs/heads/none\n');
}

/** The permissions of indexed files, where they are not the 644 or 755 that git would say. */
export const loadModes = ({ directory }: Repository): Map<Path, number> =>
  new Map(readJson<[Path, number][]>(join(directory, 'modes.json'), []));

/** Moves the recent versions into the index, and adds the files of `more`, given with their modes, as they are now. */
export async function flushToIndex(
  repository: Repository,
  state: SnapshotState,
  more = new Map<Path, number>(),
): Promise<void> {
  const modes = loadModes(repository);
  const recentModes = [...state.recent].map(([path, version]) => [path, version?.mode ?? 0o644] as const);
  for (const [path, mode] of [...recentModes, ...more]) {
    if ([0o644, 0o755, LINK].includes(mode)) modes.delete(path);
    else modes.set(path, mode);
  }
  await writeJson(join(repository.directory, 'modes.json'), [...modes]);
  await setIndexed(repository, state.recent);
  await addToIndex(repository, [...more.keys()]);
  await commitIndex(repository, 'Checkpoint');
  state.recent.clear();
  await saveState(repository, state);
}
