// A first snapshot need not copy what the user's repository holds already. It takes the entries of the user's index that
// are sure to have a file's exact bytes, and hard links to the packs, which outlive a `git gc` or the repository itself.
import { existsSync, linkSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { inSlices } from '../../../platform/time-slices.ts';
import { modeOf } from '../../files/entries.ts';
import { bytesOf, type Path, toPath } from '../../files/paths.ts';
import { MAX_STORED_BYTES } from '../../git/blobs.ts';
import { type Repository, runGit } from '../../git/git.ts';
import { IndexFile } from '../../git/index-file.ts';
import { repositoryOf } from '../../git/repository.ts';

/** An index of about two hundred files. Fewer are quicker to copy. */
const MIN_INDEX_BYTES = 16_000;

export interface Borrowed {
  index: Buffer;
  /** The permissions that the index does not give exactly. */
  modes: Map<Path, number>;
}

function linkPacks(from: string, to: string): void {
  for (const name of readdirSync(from).flatMap((name) => /^(pack-\w+)\.idx$/.exec(name)?.[1] ?? []))
    for (const file of [`${name}.pack`, `${name}.idx`])
      if (!existsSync(join(to, file))) linkSync(join(from, file), join(to, file));
}

/** The size of each blob, or NaN if the packs lack it. */
async function sizesOf({ directory }: Repository, blobs: string[]): Promise<number[]> {
  const args = [`--git-dir=${directory}`, 'cat-file', '--buffer', '--batch-check=%(objectsize)'];
  return (await runGit(args, { input: `${blobs.join('\n')}\n` })).toString().split('\n').map(Number);
}

/** The files that git may have stored with other bytes of the same length. */
async function convertedAmong({ tree }: Repository, paths: Path[]): Promise<Set<Path>> {
  const options = { input: `${paths.join('\0')}\0`, asUser: true };
  const output = await runGit(['-C', tree, 'check-attr', '-z', '--stdin', '--all'], options);
  const converted = new Set<Path>();
  for (const [, path = '', name] of output.toString('latin1').matchAll(/([^\0]*)\0([^\0]*)\0[^\0]*\0/g))
    if (name === 'filter' || name === 'working-tree-encoding') converted.add(path);
  return converted;
}

/** Node takes a string more quickly than bytes. */
const statOf = (path: Path) => unlessFails(() => lstatSync(/[\x80-\xff]/.test(path) ? bytesOf(path) : path));

/** Rejects if the packs are on another disk. */
export async function borrow(repository: Repository): Promise<Borrowed | undefined> {
  const user = repositoryOf(repository.tree);
  if (!user) return undefined;
  const [own, common = own] = user.folders;
  if (statSync(join(own, 'index')).size < MIN_INDEX_BYTES) return undefined;
  linkPacks(join(common, 'objects/pack'), join(repository.directory, 'objects/pack'));
  const index = await IndexFile.read(join(own, 'index'));
  const prefix = user.top === repository.tree ? '' : `${toPath(relative(user.top, repository.tree))}/`;
  const pathOf = (entry: number): Path => index.pathOf(entry).slice(prefix.length);
  const entries = [...index.paths.keys()].filter(
    (entry) => index.pathOf(entry).startsWith(prefix) && index.sizeOf(entry) <= MAX_STORED_BYTES,
  );
  if (entries.length === 0) return undefined;

  const root = `${toPath(repository.tree)}/`;
  const modes = new Map<Path, number>();
  const changed = new Set<number>();
  function compare(entry: number): void {
    const stats = statOf(root + pathOf(entry));
    // A file that is as young as the index may have changed again within the same tick of the clock.
    if (!stats || !index.matches(entry, stats) || stats.mtimeMs >= index.writtenAt) changed.add(entry);
    else if (modeOf(stats) !== index.modeOf(entry)) modes.set(pathOf(entry), modeOf(stats));
  }
  const [sizes, converted] = await Promise.all([
    sizesOf(repository, entries.map(index.blobOf)),
    convertedAmong(repository, entries.map(pathOf)),
    inSlices(entries, compare),
  ]);

  // Any change of line endings shows in the size, even if the setting that caused it has gone.
  const exact = entries.filter(
    (entry, at) => sizes[at] === index.sizeOf(entry) && !changed.has(entry) && !converted.has(pathOf(entry)),
  );
  return { index: await index.encode(exact, prefix.length), modes };
}
