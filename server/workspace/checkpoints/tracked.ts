// The files that the user's own repositories track although they are ignored, such as a committed build in `dist/`.
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { nameOf, type Path } from '../files/entries.ts';
import { ALWAYS_IGNORED, runGit } from '../git/git.ts';

/** By folder. Git is asked again only when its index has changed, since this is wanted twice for each command. */
const known = new Map<string, { stamp: string; paths: Path[] }>();

/** Changes whenever the index of the repository that holds `folder` does. Nothing, if it has none. */
function indexStamp(folder: string): string | undefined {
  try {
    const entry = join(folder, '.git');
    const stats = statSync(entry, { throwIfNoEntry: false });
    if (!stats) return dirname(folder) === folder ? undefined : indexStamp(dirname(folder));
    // In a linked worktree or a submodule, `.git` is a short file that says where the repository is.
    const isPointer = stats.isFile() && stats.size < 4096;
    const directory = isPointer ? resolve(folder, readFileSync(entry, 'utf8').slice('gitdir: '.length).trim()) : entry;
    const { ino, size, mtimeMs } = statSync(join(directory, 'index'));
    return `${ino} ${size} ${mtimeMs}`;
  } catch {
    return undefined;
  }
}

async function trackedIn(folder: string): Promise<Path[]> {
  const stamp = indexStamp(folder);
  if (!stamp) return [];
  const last = known.get(folder);
  if (last?.stamp === stamp) return last.paths;
  // A monitor is the only program that a repository's configuration could make this run.
  const args = ['-C', folder, '-c', 'core.fsmonitor=false', 'ls-files', '-z', '--cached', '--ignored'];
  const excludes = ['--exclude-standard', ...ALWAYS_IGNORED.map((name) => `--exclude=${name}`)];
  const output = await runGit([...args, ...excludes]).catch(() => Buffer.alloc(0));
  const paths = output.toString('latin1').split('\0').slice(0, -1);
  known.set(folder, { stamp, paths });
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
