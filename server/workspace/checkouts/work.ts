import type { Path } from '../files/paths.ts';
import type { Version } from '../git/blobs.ts';
import { scan } from '../git/git-index.ts';
import { type Checkout, prefixOf } from './checkout.ts';
import { worthKeeping } from './leftovers.ts';
import { updateMergeBase } from './merge-base.ts';

/** What was done in a checkout. `changed` is relative to the workspace, and the rest to the whole checkout. */
export async function workIn(checkout: Checkout) {
  await updateMergeBase(checkout);
  const found = await scan(checkout);
  const inner = prefixOf(checkout);
  const changed = new Map<Path, Version>();
  const unmerged = [...found.ignored];
  // Tests and builds change these, and one may be the user's own database.
  const ignoredCopies = new Set(checkout.ignoredCopies);
  for (const [path, version] of found.changed) {
    if (path.startsWith(inner) && !ignoredCopies.has(path)) changed.set(path.slice(inner.length), version);
    else unmerged.push(path);
  }
  const isNew = (folder: Path): boolean => !checkout.repositories.some(({ path }) => path === folder);
  const newRepositories = found.nested.filter(isNew).map((folder) => `${folder}.git`);
  return { changed, ignored: found.ignored, kept: worthKeeping(checkout, [...unmerged, ...newRepositories]) };
}
