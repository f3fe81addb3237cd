// Decides what a checkout gets of a project.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { statEntry } from '../../files/entries.ts';
import { nameOf, type Path } from '../../files/paths.ts';
import { isSensitive } from '../../files/sensitive.ts';
import { MAX_STORED_BYTES } from '../../git/blobs.ts';
import { ignore, ignoredPathOf } from '../../git/git.ts';
import { isIndexable, scan } from '../../git/git-index.ts';
import { readGlobalGitFile } from '../../git/global-files.ts';
import { MAX_MERGED_BYTES } from '../checkout.ts';
import { holdsDependencies, isCache } from '../dependencies.ts';
import { type Parent, readParent } from './parent.ts';

export interface Contents {
  /** Files and links. */
  files: Set<Path>;
  /** Those of them that no ignore rule matches. */
  unignored: ReadonlyMap<Path, unknown>;
  /** Those of them that are ignored, and that git does not track. */
  ignoredCopies: Path[];
  dependencies: Path[];
  leftOut: Path[];
  /** Untracked files that are too large to copy. */
  large: Path[];
  /** What the user has git ignore in every repository. */
  globalIgnores: string;
  /** The repositories, the outermost first. */
  parents: Parent[];
}

/**
 * `directory` is a new git directory, which gets the user's ignore rules. Nothing in `dataFolder` is listed.
 * If `origin` is itself a checkout, `lacking` says what of the project it has no copy of.
 */
export async function listContents(
  directory: string,
  origin: string,
  dataFolder: string,
  lacking?: Pick<Contents, 'leftOut' | 'large'>,
): Promise<Contents> {
  const hidden = ignoredPathOf(origin, dataFolder);
  const [outermost, globalIgnores] = await Promise.all([
    readParent(origin, '', dataFolder),
    readGlobalGitFile('ignore', origin),
  ]);
  for (const rules of [globalIgnores, outermost?.files.get('info/exclude')?.toString('latin1') ?? ''])
    appendFileSync(join(directory, 'info/exclude'), `${rules}\n`, 'latin1');
  if (hidden) ignore(directory, [hidden]);
  const { changed, ignored, nested } = await scan({ directory, tree: origin });
  const parents = outermost ? [outermost] : [];
  for (const path of nested.toSorted()) {
    const parent = await readParent(origin, path, dataFolder);
    if (parent) parents.push(parent);
  }

  const isShown = (path: Path): boolean => !hidden || !path.startsWith(hidden);
  const files = new Set<Path>();
  for (const { path: folder, tracked } of parents)
    for (const { path, mode } of tracked)
      if (isShown(folder + path) && isIndexable(path, Number.parseInt(mode, 8))) files.add(folder + path);

  const [dependencies, leftOut, large]: [Path[], Path[], Path[]] = [
    [],
    [...(lacking?.leftOut ?? [])],
    [...(lacking?.large ?? [])],
  ];
  function takeUntracked(path: Path): void {
    if (lacking?.large.includes(path)) return;
    const stats = statEntry(origin, path);
    // In the checkout's repository a secret could be read with git, and nobody would be asked.
    if (isSensitive(nameOf(path))) leftOut.push(path);
    else if (stats && stats.size > MAX_MERGED_BYTES) large.push(path);
    else if (stats && isIndexable(path, stats.mode & 0o170000)) files.add(path);
  }
  for (const path of changed.keys()) if (!files.has(path) && isShown(path)) takeUntracked(path);
  const wanted = ignored.filter((path) => !files.has(path) && isShown(path) && !isCache(path));
  for (const path of wanted) {
    const isFolder = path.endsWith('/');
    if (isFolder && holdsDependencies(origin, path)) dependencies.push(path);
    else if (!isFolder && (statEntry(origin, path)?.size ?? 0) <= MAX_STORED_BYTES) takeUntracked(path);
    else leftOut.push(path);
  }
  const ignoredCopies = wanted.filter((path) => files.has(path));
  return { files, unignored: changed, ignoredCopies, dependencies, leftOut, large, globalIgnores, parents };
}
