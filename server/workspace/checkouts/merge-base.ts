// A member that switches to another branch leaves behind what the project had on top of it, such as the user's
// uncommitted work. That is no change of the member's, so the merge then starts from the common ancestor, as git's would.
import { join } from 'node:path';
import type { Version } from '../git/blobs.ts';
import { git } from '../git/git.ts';
import { GITLINK_MODE, indexedAs, setIndexed } from '../git/git-index.ts';
import { type Checkout, type Facts, readFacts, writeFacts } from './checkout.ts';

const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

/** Takes the base of the merge back to the latest commit that it shares with the checkout's HEAD. It is safe to repeat. */
export async function updateMergeBase(checkout: Checkout): Promise<void> {
  const { folder, tree, baseCommit } = checkout;
  if (!baseCommit) return;
  const own = { directory: join(tree, '.git'), tree };
  const ancestor = (await git(own, ['merge-base', baseCommit, 'HEAD']).catch(() => EMPTY_TREE)).trim();
  if (ancestor === baseCommit) return;

  const changes = await git(own, ['diff-tree', '-r', '-z', '--no-renames', ancestor, baseCommit]);
  const older = new Map<string, Version>();
  for (const [, mode = '', blob = '', path = ''] of changes.matchAll(/:(\d+) \d+ (\w+) \w+ \w\0([^\0]+)\0/g))
    if (mode !== GITLINK_MODE) older.set(path, Number(mode) === 0 ? null : indexedAs(mode, blob));
  await setIndexed(checkout, older);
  await writeFacts(folder, { ...(readFacts(folder) as Facts), baseCommit: ancestor });
}
