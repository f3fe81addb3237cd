// Writes kept versions into a guarded folder, whatever a command has left in the way.
import { chmodSync, rmSync } from 'node:fs';
import { messageOf } from '../../../shared/util/text.ts';
import { parentsOf, removeEmptyParents, statEntry, writeEntry } from '../files/entries.ts';
import { locate, toPath } from '../files/paths.ts';
import type { GuardedFolder } from './guarded-folder.ts';
import type { Version } from './versions.ts';

const OWNER = 0o700;

/** Gives the owner back the use of each folder on the way to `name`. */
export function openWay(root: string, name: string): void {
  for (const path of [...parentsOf(name), name].map(toPath)) {
    const stats = statEntry(root, path);
    if (stats?.isDirectory() && (stats.mode & OWNER) !== OWNER) chmodSync(locate(root, path), stats.mode | OWNER);
  }
}

/** A name with no version is removed. Resolves to what went wrong, once all the rest is done. */
export async function put(
  { root, contents }: GuardedFolder,
  versions: [string, Version | undefined][],
): Promise<string[]> {
  const faults: string[] = [];
  // Removals come first, since a link may stand where a folder belongs.
  for (const [name, version] of versions.toSorted(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)))) {
    const path = toPath(name);
    try {
      openWay(root, name);
      if (version) await writeEntry(root, path, { mode: version.mode, bytes: contents.read(version) });
      else if (statEntry(root, path)?.isDirectory() === false) {
        rmSync(locate(root, path));
        removeEmptyParents(root, path, () => true);
      }
    } catch (error) {
      faults.push(`${name}: ${messageOf(error)}`);
    }
  }
  return faults;
}
