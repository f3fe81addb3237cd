import { join } from 'node:path';
import { nameOf } from '../../files/paths.ts';
import { git } from '../../git/git.ts';
import { type Checkout, type Facts, placesIn, readFacts, writeFacts } from '../checkout.ts';
import { relocate } from '../relocate.ts';
import { copyWhole } from './copy.ts';

/** Copies a checkout whole, with its commits, its uncommitted work and the base of its merge, onto a new branch. */
export async function forkCheckout(source: Checkout, folder: string, project: string, branch: string): Promise<void> {
  const facts = { ...(readFacts(source.folder) as Facts), branch, restored: undefined };
  const places = placesIn(folder, source.origin, project);
  await copyWhole(source.folder, folder, ['base.git/', 'work/']);
  for (const { path } of facts.repositories) {
    const tree = join(places.tree, nameOf(path));
    // The team may have deleted the branch or the repository, and the files are what counts.
    await git({ directory: join(tree, '.git'), tree }, ['branch', '--move', source.branch, branch]).catch(() => {});
  }
  await relocate({ ...facts, ...places, source: source.tree }, places.tree);
  await writeFacts(folder, facts);
}
