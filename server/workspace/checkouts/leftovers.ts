// What a checkout holds that a merge does not carry. The member's result says what became of it.
import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../shared/util/text.ts';
import { statEntry } from '../files/entries.ts';
import { locate, nameOf, nameSome, type Path } from '../files/paths.ts';
import { type NoteCommits, publish, tipsOf } from './branches.ts';
import type { Checkout } from './checkout.ts';
import { holdsDependencies, isCache, packagesIn } from './dependencies.ts';
import { isUntouchedLargeFile } from './large-files.ts';

/** It is beside the checkout, and stays until the conversation is deleted. */
const asideOf = ({ folder, branch }: Checkout): string => `${folder}-${branch}`;

/** Commits go on branches of the user's repository. `unpublished` are the git directories to keep, because theirs could not. */
export async function keepCommits(
  checkout: Checkout,
  note: NoteCommits,
): Promise<{ sentences: string[]; unpublished: Path[] }> {
  const [sentences, unpublished]: [string[], Path[]] = [[], []];
  for (const repository of checkout.repositories) {
    const subject = repository.path ? `Its commits in ${nameOf(repository.path)}` : 'Its commits';
    try {
      for (const tip of await tipsOf(checkout, repository, true)) {
        const branch = await publish(checkout, repository, tip, note);
        sentences.push(`${subject} are on the branch ${branch}, at ${tip.id.slice(0, 10)}.`);
      }
    } catch (error) {
      const directory = `${repository.path}.git`;
      const place = join(asideOf(checkout), nameOf(directory));
      unpublished.push(directory);
      sentences.push(`${subject} are not in the project (${messageOf(error)}), but git can fetch them from ${place}.`);
    }
  }
  return { sentences, unpublished };
}

/** A package counts if the checkout did not start with it, and the project does not have it either. */
export function droppedPackages(
  { tree, origin, source = origin, packages = [] }: Checkout,
  ignored: readonly Path[],
): string[] {
  const folders = ignored.filter((path) => path.endsWith('/') && holdsDependencies(tree, path));
  const known = new Set([...packages, ...folders.flatMap((path) => packagesIn(source, path))]);
  const added = folders.flatMap((path) => packagesIn(tree, path)).filter((name) => !known.has(name));
  if (added.length === 0) return [];
  return [`Packages installed in the checkout were dropped, so install them in the project: ${nameSome(added)}.`];
}

/** Cargo and other tools put this file in a folder of their output, which can be gigabytes. */
const CACHE_TAG = 'CACHEDIR.TAG';

const canBeMadeAgain = (tree: string, path: Path): boolean =>
  isCache(path) ||
  (path.endsWith('/') && (holdsDependencies(tree, path) || Boolean(statEntry(tree, path + CACHE_TAG))));

/** What is not merged may be work all the same, unless a tool can make it again. */
export const worthKeeping = (checkout: Checkout, unmerged: readonly Path[]): Path[] =>
  unmerged
    .filter((path) => !canBeMadeAgain(checkout.tree, path))
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => statEntry(checkout.tree, path) && !isUntouchedLargeFile(checkout, path));

export const describeKept = (checkout: Checkout, kept: readonly Path[]): string[] =>
  kept.length > 0
    ? [
        `Ignored, too large or outside the workspace, so not merged but kept in ${asideOf(checkout)}: ${nameSome(kept)}.`,
      ]
    : [];

export function setAside(checkout: Checkout, kept: readonly Path[]): void {
  const aside = asideOf(checkout);
  for (const path of kept.filter((path) => statEntry(checkout.tree, path))) {
    mkdirSync(locate(aside, dirname(path)), { recursive: true });
    renameSync(locate(checkout.tree, path), locate(aside, path));
  }
}
