// An untracked file that is too large to merge is not copied. The checkout has a link in its place, which in the
// sandbox leads to a read-only view of the user's file.
import { readlinkSync } from 'node:fs';
import { LINK, statEntry, writeEntry } from '../files/entries.ts';
import { bytesOf, locate, type Path } from '../files/paths.ts';
import { type Checkout, LARGE_FILES } from './checkout.ts';
import { replaceLinks } from './making/copy.ts';

export async function linkLargeFiles(tree: string, paths: readonly Path[]): Promise<void> {
  for (const path of paths) await writeEntry(tree, path, { mode: LINK, bytes: bytesOf(LARGE_FILES + path) });
}

const isLinked = (tree: string, path: Path): boolean =>
  statEntry(tree, path)?.isSymbolicLink() === true && readlinkSync(locate(tree, path), 'latin1') === LARGE_FILES + path;

/** For a command that has no such view. Nothing would keep it from writing through a link to the user's file. */
export function copyLargeFiles(checkout: Checkout): Promise<void> {
  const linked = checkout.large.filter((path) => isLinked(checkout.tree, path));
  return replaceLinks(checkout, linked);
}

/** Whether this is one of them, and is still a link or an exact copy. */
export function isUntouchedLargeFile({ origin, tree, large }: Checkout, path: Path): boolean {
  if (!large.includes(path)) return false;
  const [own, users] = [statEntry(tree, path), statEntry(origin, path)];
  return isLinked(tree, path) || Boolean(own && own.size === users?.size && Math.abs(own.mtimeMs - users.mtimeMs) < 1);
}
