// The files that the user's own repositories track although they are ignored, such as a committed build in `dist/`.
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { nameOf, type Path } from '../files/paths.ts';
import { ALWAYS_IGNORED, trackedFiles } from '../git/git.ts';

/** By folder. Git is asked again only when its index has changed, since this is wanted twice for each command. */
const cache = new LRUCache<string, { stamp: string; paths: Path[] }>({ max: 1000 });

/** Changes whenever the index of the repository that holds `folder` does. Undefined if there is no repository. */
function indexStamp(folder: string): string | undefined {
  const entry = join(folder, '.git');
  const stats = statSync(entry, { throwIfNoEntry: false });
  if (!stats) return dirname(folder) === folder ? undefined : indexStamp(dirname(folder));
  // In a linked worktree or a submodule, `.git` is a short file that says where the repository is.
  const isPointer = stats.isFile() && stats.size < 4096;
  const directory = isPointer ? resolve(folder, readFileSync(entry, 'utf8').slice('gitdir: '.length).trim()) : entry;
  const { ino, size, mtimeMs } = statSync(join(directory, 'index'));
  return `${ino} ${size} ${mtimeMs}`;
}

async function trackedIn(folder: string): Promise<Path[]> {
  const stamp = unlessFails(() => indexStamp(folder));
  if (!stamp) return [];
  const last = cache.get(folder);
  if (last?.stamp === stamp) return last.paths;
  const excludes = ['--exclude-standard', ...ALWAYS_IGNORED.map((name) => `--exclude=${name}`)];
  const paths = await trackedFiles(folder, ['--cached', '--ignored', ...excludes]);
  cache.set(folder, { stamp, paths });
  return paths;
}

/** `nested` are the folders of `tree`, each with a closing slash, that are repositories of their own. */
export async function trackedThoughIgnored(tree: string, nested: readonly Path[]): Promise<Path[]> {
  const found: Path[][] = [];
  for (const folder of ['', ...nested])
    found.push((await trackedIn(join(tree, nameOf(folder)))).map((path) => folder + path));
  // A command can write the user's index, so a path in it is not trusted to stay inside the workspace.
  return found.flat().filter((path) => path.split('/').every((part) => !['', '.', '..'].includes(part)));
}
