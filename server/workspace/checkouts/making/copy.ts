// Copies many files. What has gone meanwhile, or cannot be read, is left out.
import { renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { inThreads } from '../../copying/in-threads.ts';
import { statEntry } from '../../files/entries.ts';
import { locate, type Path, toPath } from '../../files/paths.ts';
import { removeFolder } from '../../files/remove-folder.ts';
import type { Checkout } from '../checkout.ts';
import type { Settings } from './copy-worker.ts';
import type { IndexEntry } from './index-entry.ts';

async function copy(from: string, to: string, paths: readonly Path[], isIndexed: boolean): Promise<IndexEntry[]> {
  const { file } = await import('./copy-worker.ts');
  return inThreads(file, { from: toPath(from), to: toPath(to), isIndexed } satisfies Settings, paths);
}

/** Copies files and links, and resolves with an entry of git's index for each copy. */
export const copyFiles = (from: string, to: string, paths: readonly Path[]): Promise<IndexEntry[]> =>
  copy(from, to, paths, true);

/** Copies files, links, and whole folders, whose paths end with a slash. */
export async function copyWhole(from: string, to: string, paths: readonly Path[]): Promise<void> {
  await copy(from, to, paths, false);
}

/** Puts a copy of the project's file or folder in the place of each of these links. */
export async function replaceLinks(
  { folder, origin, tree }: Pick<Checkout, 'folder' | 'origin' | 'tree'>,
  links: readonly Path[],
): Promise<void> {
  const copies = join(folder, 'copies');
  await removeFolder(copies);
  const sources = links.map((path) => (statEntry(origin, path)?.isDirectory() ? `${path}/` : path));
  await copyWhole(origin, copies, sources);
  for (const link of links.filter((path) => statEntry(tree, path))) {
    await rm(locate(tree, link));
    if (statEntry(copies, link)) renameSync(locate(copies, link), locate(tree, link));
  }
}
