// Deleting a conversation loses none of the work on its branch.
import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { log } from '../../platform/log.ts';
import { readEntry, statEntry } from '../files/entries.ts';
import { nameOf, type Path } from '../files/paths.ts';
import { removeFolder } from '../files/remove-folder.ts';
import { stateFolder } from '../files/state-folder.ts';
import { blobIdOf } from '../git/blobs.ts';
import { git } from '../git/git.ts';
import type { NoteCommits } from './branches.ts';
import { type Checkout, MAX_MERGED_BYTES, prefixOf } from './checkout.ts';
import { keepCommits } from './leftovers.ts';
import { workIn } from './work.ts';

const keptFolderOf = ({ branch }: Checkout): string => join(stateFolder('kept'), branch);

/** The files whose changes are neither applied to the project nor in a commit that its repository can have. */
async function unsavedIn(checkout: Checkout): Promise<Path[]> {
  const { tree, workspace, repositories } = checkout;
  const changed = [...(await workIn(checkout)).changed.keys()];
  if (!repositories[0]?.parent) return changed;
  const listing = await git({ directory: join(tree, '.git'), tree }, ['ls-tree', '-rz', 'HEAD']);
  const committed = new Map([...listing.matchAll(/\d+ \w+ (\w+)\t([^\0]+)/g)].map(([, blob, path]) => [path, blob]));
  const isCommitted = (path: Path): boolean => {
    const entry = readEntry(workspace, path, MAX_MERGED_BYTES);
    return committed.get(prefixOf(checkout) + path) === (entry ? blobIdOf(entry.bytes) : undefined);
  };
  return changed.filter((path) => !unlessFails(() => isCommitted(path)));
}

/** Commits go to the user's repository. If that leaves any work behind, or cannot be told, the checkout is kept. */
export async function keepWork(checkout: Checkout, note: NoteCommits): Promise<void> {
  const { unpublished } = await keepCommits(checkout, note);
  const unsaved = await unsavedIn(checkout).catch(() => undefined);
  if (unpublished.length === 0 && unsaved?.length === 0) return;
  const folder = keptFolderOf(checkout);
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  renameSync(checkout.tree, folder);
  log.info('A deleted conversation had work that was neither committed nor applied, so its checkout was kept.', {
    folder,
  });
  for (const path of checkout.dependencies.filter((path) => statEntry(folder, path.slice(0, -1))?.isDirectory()))
    await removeFolder(join(folder, nameOf(path)));
}
