import { type Entry, isOlderThan, readEntry, removeEmptyParents } from '../../files/entries.ts';
import type { Path } from '../../files/paths.ts';
import { isSameVersion, type Version, versionOf, withEntries } from '../../git/blobs.ts';
import type { Repository } from '../../git/git.ts';

/** Writes a file or link of the workspace. Null removes it. */
export type Put = (path: Path, entry: Entry | null) => Promise<void>;

interface Move {
  path: Path;
  from: Version;
  to: Version;
  /** If the file is removed, so are its empty folders that were made since this time. */
  since: number;
}

/** Writes a stored version of each file that still has the expected one. `failed` has the error of each path. */
export async function putVersions({ directory, tree }: Repository, moves: readonly Move[], put: Put) {
  const done: Path[] = [];
  const failed = new Map<Path, unknown>();
  // Removals go first, since a file may have to take the place of a folder, or a folder that of a file.
  const ordered = moves.toSorted((a, b) => Number(a.to !== null) - Number(b.to !== null));
  for await (const [{ path, from, since }, load] of withEntries(directory, ordered, ({ to }) => to)) {
    try {
      const entry = await load();
      if (!isSameVersion(from, versionOf(readEntry(tree, path, Infinity)))) continue;
      await put(path, entry);
      if (!entry) removeEmptyParents(tree, path, (_, stats) => !isOlderThan(stats, since));
      done.push(path);
    } catch (error) {
      failed.set(path, error);
    }
  }
  return { done, failed };
}
