// Carries the index both ways. The team's changes go out entry by entry, so that they combine with the user's, and
// so that the user's git never reads an index that a command wrote.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { nameOf, type Path } from '../files/paths.ts';
import { gitlinksOf, park } from './gitlinks.ts';
import {
  type Change,
  contentOf,
  differingPaths,
  type Edit,
  type Entries,
  editIndex,
  type IndexFile,
  isGitlink,
  listIndex,
  listWithIntents,
  parseEntries,
  readIndex,
  replaceIndex,
  withDraft,
} from './index-file.ts';
import { isOutside, updateOutside } from './outside.ts';
import type { Pair, Plan, Worktree } from './pair.ts';

/** A stamp that no file has, so that the user's index is brought in again. */
const OUT_OF_DATE = 'out of date';

/** The entries of each base, since `git status` rewrites an index without changing any. */
const listings = new LRUCache<string, string>({ maxSize: 2 ** 27, sizeCalculation: ({ length }) => length + 1 });

/** The scratch file that holds the copy's index as the last sync left it. */
const baseOf = ({ copy }: Worktree): string => `index-${encodeURIComponent(nameOf(copy.path))}`;

function saveBase({ scratch }: Pair, worktree: Worktree, bytes: Buffer, listing?: string): void {
  const file = join(scratch, baseOf(worktree));
  writeFileSync(`${file}.new`, bytes);
  renameSync(`${file}.new`, file);
  listings.set(file, listing);
}

async function changesSinceBase(pair: Pair, worktree: Worktree, { bytes }: IndexFile) {
  const { copy } = worktree;
  const base = join(pair.scratch, baseOf(worktree));
  const [before, listing] = await Promise.all([
    listings.get(base) ?? (existsSync(base) ? listWithIntents(copy, pair.scratch, readFileSync(base)) : ''),
    listWithIntents(copy, pair.scratch, bytes),
  ]);
  if (before === listing) return { listing, changes: [] };

  const paths = differingPaths(before, listing);
  const isDiffering = (path: Path) => paths.has(path);
  const [old, now] = [parseEntries(before, isDiffering), parseEntries(listing, isDiffering)];
  const differs = ({ from, to }: Change) =>
    contentOf(from) !== contentOf(to) ||
    from?.skipsWorktree !== to?.skipsWorktree ||
    from?.isIntentToAdd !== to?.isIntentToAdd;
  const changes = [...paths]
    .sort()
    .map((path): Change => ({ path, from: old.get(path), to: now.get(path) }))
    .filter(differs);
  return { listing, changes };
}

function editsFor(pair: Pair, worktree: Worktree, changes: Change[], real: Entries): Edit[] {
  const pathsOf = (some: Change[]): Path[] => some.map(({ path }) => path);
  const isEntered = (path: Path) => isGitlink(real.get(path)) && !real.get(path)?.isAssumedUnchanged;
  const isUnknownGitlink = ({ path, to }: Change) => isGitlink(to) && !isEntered(path);
  // Git cannot be kept out of a gitlink that is in conflict.
  const safe = changes.filter((change) => !isUnknownGitlink(change) || /^\S+ \S+ 0$/.test(contentOf(change.to)));
  const parked = pathsOf(safe.filter(isUnknownGitlink));
  park(pair, worktree, parked);

  // Commands skip every file outside the workspace, which says nothing about the user's own choice.
  const skips = ({ path, to }: Change) => to && (isOutside(pair, worktree, path) ? real.get(path) : to)?.skipsWorktree;
  return [
    ['--force-remove', pathsOf(safe.filter(({ path, to }) => real.has(path) && !/^\S+ \S+ 0$/.test(contentOf(to))))],
    ['--index-info', safe.flatMap(({ path, to }) => to?.lines.map((line) => `${line}\t${path}`) ?? [])],
    ['--intent-to-add', pathsOf(safe.filter(({ to }) => to?.isIntentToAdd))],
    ['--skip-worktree', pathsOf(safe.filter(skips))],
    ['--assume-unchanged', parked],
  ];
}

/**
 * Makes the team's changes in the user's index, but not to a path that the user has staged something else for.
 * Returns the index's stamps before and after.
 */
async function carryOut(pair: Pair, worktree: Worktree, changes: Change[]): Promise<{ from: string; to: string }> {
  const { real } = worktree;
  const paths = new Set(changes.map(({ path }) => path));
  for (;;) {
    const index = readIndex(real);
    const listing = await withDraft(pair.scratch, index?.bytes, (draft) => listIndex(real, draft));
    const entries = parseEntries(listing, (path) => paths.has(path));
    const made = changes.filter(({ path, from }) => contentOf(entries.get(path)) === contentOf(from));
    const edits = editsFor(pair, worktree, made, entries);
    const from = index?.stamp ?? '';
    if (edits.every(([, records]) => records.length === 0)) return { from: OUT_OF_DATE, to: from };

    const bytes = await editIndex(real, pair.scratch, index?.bytes, edits);
    const to = await replaceIndex(real, from, { mode: 0o644, time: new Date(), ...index, bytes });
    if (!to) continue;
    await updateOutside(
      pair,
      worktree,
      made.filter(({ path }) => !entries.get(path)?.skipsWorktree),
    );
    return { from: made.length === changes.length ? from : OUT_OF_DATE, to };
  }
}

/** The user's index as commands are to have it: with no gitlink parked, and skipping the files that they cannot write. */
async function forCommands(pair: Pair, worktree: Worktree, { bytes }: IndexFile): Promise<Buffer> {
  const { real, tree = pair.workspace } = worktree;
  const parked = [...(await gitlinksOf(real))].flatMap(([path, isParked]) => (isParked ? [path] : []));
  const hasOutside = pair.workspace.startsWith(`${tree}/`);
  const listing = hasOutside ? await withDraft(pair.scratch, bytes, (index) => listIndex(real, index)) : '';
  const outside = [...parseEntries(listing)].flatMap(([path, { lines }]) =>
    lines[0]?.endsWith(' 0') && isOutside(pair, worktree, path) ? [path] : [],
  );
  if (parked.length + outside.length === 0) return bytes;
  return editIndex(real, pair.scratch, bytes, [
    ['--no-assume-unchanged', parked],
    ['--skip-worktree', outside],
  ]);
}

export async function planStaging(pair: Pair, worktree: Worktree): Promise<Plan> {
  const { real, copy } = worktree;
  pair.seen.files[`${real.path}index`] ??= { real: '', copy: '' };
  const seen = pair.seen.files[`${real.path}index`] as { real: string; copy: string };
  const stamp = copy.stamp('index');
  const index = stamp === seen.copy ? undefined : readIndex(copy);
  const found = index && (await changesSinceBase(pair, worktree, index).catch(() => undefined));
  const changes = found?.changes ?? [];
  const isDamaged = stamp !== seen.copy && !found;

  async function apply(): Promise<void> {
    if (changes.length > 0) {
      const { from, to } = await carryOut(pair, worktree, changes);
      // If only the team's changes are new on the user's side, the two are alike, and nothing need come back.
      seen.real = from === seen.real ? to : OUT_OF_DATE;
    }
    if (index && found) saveBase(pair, worktree, index.bytes, found.listing);
    seen.copy = stamp;

    const users = isDamaged || real.stamp('index') !== seen.real ? readIndex(real) : undefined;
    if (!users) return;
    const bytes = await forCommands(pair, worktree, users);
    const replaced = await replaceIndex(copy, stamp, { ...users, bytes });
    if (!replaced) return pair.retry();
    saveBase(pair, worktree, bytes);
    Object.assign(seen, { real: users.stamp, copy: replaced });
  }

  // A file that the worktree skips comes from a commit, and a partial clone may not have it.
  const blobs = changes.flatMap(({ to }) => (to && !to.skipsWorktree && !isGitlink(to) ? to.lines : []));
  return { objects: blobs.map((line) => line.split(' ')[1] as string), apply };
}
