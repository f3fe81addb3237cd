// What the user's own repositories track is kept even where it is ignored, such as a committed build in `dist/`.
import { join } from 'node:path';
import { nameOf, type Path, tryStat } from '../../files/paths.ts';
import { trackedFiles } from '../../git/git.ts';
import { repositoryOf } from '../../git/repository.ts';
import { DEFAULT_RULES } from './ignore-rules.ts';

const IGNORED = ['--cached', '--ignored', '--exclude-standard', ...DEFAULT_RULES.map((rule) => `--exclude=${rule}`)];

function indexStamp(folder: string): string | undefined {
  const repository = repositoryOf(folder);
  const stats = repository && tryStat(join(repository.folders[0], 'index'));
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}

/** A command can write the user's index, so a path in it is not trusted to stay inside the workspace. */
const staysInside = (path: Path): boolean => !/(^|\/)\.{0,2}(\/|$)/.test(path);

/**
 * Asks the repositories at `folders`, which are empty or have a closing slash. `stamps` remembers each one's index, and
 * one that has not changed is not asked again.
 */
export async function trackedThoughIgnored(
  tree: string,
  folders: Iterable<Path>,
  stamps: Map<Path, string>,
): Promise<Path[]> {
  const found: Path[][] = [];
  for (const folder of folders) {
    const location = join(tree, nameOf(folder));
    const stamp = indexStamp(location);
    if (!stamp || stamp === stamps.get(folder)) continue;
    stamps.set(folder, stamp);
    found.push((await trackedFiles(location, IGNORED)).map((path) => folder + path));
  }
  return found.flat().filter(staysInside);
}
