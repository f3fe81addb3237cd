// Git's index is what makes it cheap to ask which files of a folder have changed.
import { statSync } from 'node:fs';
import { codeOf } from '../../platform/system-errors.ts';
import { LINK, parentsOf } from '../files/entries.ts';
import { locate, type Path } from '../files/paths.ts';
import { storeEntry, type Version } from './blobs.ts';
import { git, type Repository } from './git.ts';

/** Git looks inside a nested repository only if the index has an entry there, so each gets this dummy entry. */
const DUMMY_ENTRY = '.muster-opener';
export const GITLINK_MODE = '160000';
const NO_BLOB = '0'.repeat(40);
/** Git's time for one pack grows with the square of its files. */
const FILES_PER_PACK = 4000;
const MAX_LINK_CHECKS = 1000;

interface Scan {
  /** What differs from the index, with the version there. Its mode is only 644, 755 or a link's. */
  changed: Map<Path, Version>;
  /** A folder ends with a slash. */
  ignored: Path[];
  /** Folders that are, or were, repositories of their own. */
  nested: Path[];
}

/** Git refuses to index anything in `.git`, and a link named `.gitmodules`. */
export const isIndexable = (path: Path, mode: number): boolean =>
  !/(^|\/)\.git(\/|$)/i.test(path) && !(mode === LINK && /(^|\/)\.gitmodules(\/|$)/i.test(path));

export function indexedAs(octalMode: string, blob: string): NonNullable<Version> {
  const mode = Number.parseInt(octalMode, 8);
  return { mode: mode === LINK ? LINK : mode & 0o777, blob };
}

/** When a link that leads to itself has replaced a folder, git does not say that the folder's files are gone. */
async function addFilesBehindLoops(repository: Repository, found: Scan): Promise<Scan> {
  const loops = [...found.changed.keys()].slice(0, MAX_LINK_CHECKS).filter((path) => {
    try {
      statSync(locate(repository.tree, path), { throwIfNoEntry: false });
      return false;
    } catch (error) {
      return codeOf(error) === 'ELOOP';
    }
  });
  if (loops.length === 0) return found;
  const listing = await git(repository, ['ls-files', '-sz']);
  for (const [, mode = '', blob = '', path = ''] of listing.matchAll(/(\d+) (\w+) 0\t([^\0]+)/g))
    if (loops.some((loop) => path.startsWith(`${loop}/`)) && !path.endsWith(`/${DUMMY_ENTRY}`))
      found.changed.set(path, indexedAs(mode, blob));
  return found;
}

/** Reads `git status`. `unopened` are the nested repositories that git did not look into. */
async function status(repository: Repository): Promise<Scan & { unopened: Path[] }> {
  const options = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=all', '--no-renames'];
  const output = await git(repository, ['status', '--porcelain=v2', '-z', ...options]);
  const found: Scan & { unopened: Path[] } = { changed: new Map(), ignored: [], nested: [], unopened: [] };
  for (const line of output.split('\0')) {
    if (line[0] === '!') found.ignored.push(line.slice(2));
    else if (line[0] === '?' && line.endsWith('/')) found.unopened.push(line.slice(2));
    else if (line[0] === '?') found.changed.set(line.slice(2), null);
    else if (line[0] === '1' && line[3] !== '.') {
      const [, , , , indexMode = '', treeMode, , blob = '', ...words] = line.split(' ');
      const path = words.join(' ');
      if (path.endsWith(`/${DUMMY_ENTRY}`)) found.nested.push(path.slice(0, -DUMMY_ENTRY.length));
      else found.changed.set(path, indexedAs(indexMode, blob));
      if (treeMode === GITLINK_MODE) found.unopened.push(`${path}/`);
    }
  }
  return found;
}

/** How the tree differs from the index, including inside nested repositories. */
export async function scan(repository: Repository): Promise<Scan> {
  const displaced = new Map<Path, Version>();
  const opened = new Set<Path>();
  for (;;) {
    const found = await status(repository);
    found.changed = new Map([...displaced, ...found.changed]);
    const unopened = found.unopened.filter((folder) => !opened.has(folder));
    if (unopened.length === 0) return addFilesBehindLoops(repository, found);
    // A dummy entry displaces the entry of a file that was where one of its folders now is.
    for (const path of unopened.flatMap((folder) => parentsOf(folder + DUMMY_ENTRY))) {
      const version = found.changed.get(path);
      if (version) displaced.set(path, version);
    }
    const empty = await storeEntry(repository.directory, { mode: 0o644, bytes: Buffer.alloc(0) });
    await setIndexed(repository, new Map(unopened.map((folder) => [folder + DUMMY_ENTRY, empty])));
    for (const folder of unopened) opened.add(folder);
  }
}

export async function setIndexed(repository: Repository, versions: ReadonlyMap<Path, Version>): Promise<void> {
  if (versions.size === 0) return;
  const modeIn = (mode: number): string => (mode === LINK ? '120000' : mode & 0o100 ? '100755' : '100644');
  const lines = [...versions].map(([path, version]) =>
    version ? `${modeIn(version.mode)} ${version.blob}\t${path}\0` : `0 ${NO_BLOB}\t${path}\0`,
  );
  await git(repository, ['update-index', '-z', '--index-info'], lines.join(''));
}

/** Stores and indexes these files as they are now. They go in packs, which is far quicker than an object for each. */
export async function addToIndex(repository: Repository, paths: readonly Path[]): Promise<void> {
  // With fsync in batches, git 2.39 loses the pack if an empty file or a link comes first.
  const settings = ['-c', 'core.bigFileThreshold=0', '-c', 'core.fsyncMethod=fsync'];
  const args = [...settings, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  for (let at = 0; at < paths.length; at += FILES_PER_PACK)
    await git(repository, args, `${paths.slice(at, at + FILES_PER_PACK).join('\0')}\0`);
}
