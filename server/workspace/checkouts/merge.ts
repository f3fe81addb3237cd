// Carries a checkout's changes into the project: all of them or none. It is safe to repeat.
import { accessSync, constants, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../shared/util/text.ts';
import type { BeginTransaction } from '../checkpoints/rewind/transactions.ts';
import { type Entry, LINK, parentsOf, readEntry, removeEmptyParents, statEntry, writeEntry } from '../files/entries.ts';
import { isInside, locate, nameOf, nameSome, type Path, requireWorkspace } from '../files/paths.ts';
import { isSensitive } from '../files/sensitive.ts';
import { isSameVersion, storeEntry, type Version, versionOf, withEntries } from '../git/blobs.ts';
import { setIndexed } from '../git/git-index.ts';
import { type Checkout, LARGE_FILES, MAX_MERGED_BYTES, prefixOf } from './checkout.ts';
import { countMarkers, mergeFile } from './merge-file.ts';

/** The project's side of a conflict that cannot have markers goes in a file with this ending. */
export const OTHER_SIDE = '.muster-conflict';

/** Those of `paths` that no merge may write to. */
export function protectedAmong(project: string, paths: Path[], guarded: readonly string[]): Path[] {
  // A link in the place of a protected path's folder would replace it too. A disk may ignore letter case.
  const lowered = guarded.map((path) => path.toLowerCase());
  return paths.filter((path) => {
    const file = join(project, nameOf(path)).toLowerCase();
    return /(^|\/)\.git(\/|$)/i.test(path) || lowered.some((other) => isInside(other, file) || isInside(file, other));
  });
}

/** Why the merge may not write to these paths, if it may not. */
export function refuseProtected(project: string, paths: Path[], guarded: readonly string[]): string | undefined {
  const refused = protectedAmong(project, paths, guarded);
  if (refused.length === 0) return undefined;
  return `These paths are protected, and no merge changes them: ${nameSome(refused)}. Take back your changes to them, and say in your result what they need.`;
}

/** Throws if something in the project, other than the files that are to be removed, prevents a write to `path`. */
function requireWritable(project: string, path: Path, removed: ReadonlySet<Path>): void {
  const holdsFiles = (entry: Path): boolean =>
    statEntry(project, entry)?.isDirectory()
      ? readdirSync(locate(project, entry), 'latin1').some((name) => holdsFiles(`${entry}/${name}`))
      : !removed.has(entry);
  if (!removed.has(path) && statEntry(project, path)?.isDirectory() && holdsFiles(path))
    throw new Error('the project has a folder of that name');
  const parent = parentsOf(path).findLast((folder) => statEntry(project, folder)) ?? '.';
  if (parent === '.' || statEntry(project, parent)?.isDirectory()) accessSync(locate(project, parent), constants.W_OK);
  else if (!removed.has(parent)) throw new Error(`${nameOf(parent)} is not a folder in the project`);
}

/** Stands for a base whose content was not kept. No side equals it, and it is not text, so changes on both sides conflict. */
const UNKNOWN_BASE: Entry = { mode: 0o644, bytes: Buffer.from('\0unknown') };

/** `markers` is missing if the file is not text. `theirs` is the project's side. */
interface Conflict {
  markers?: Entry;
  theirs: Entry | null;
}

export interface MergePlan {
  /** What the project is to get. Null removes a file. */
  writes: Map<Path, Entry | null>;
  conflicts: Map<Path, Conflict>;
  /** Sentences about what else stands in the way. */
  problems: string[];
  /** The checkout's side of each file, as it was read. */
  ours: Map<Path, Entry | null>;
}

const problemWith = (path: Path, error: unknown): string => `${nameOf(path)}: ${messageOf(error)}.`;

/** Works out the merge, and changes nothing. `changed` has the base version of each path in the project. */
export async function planMerge(checkout: Checkout, project: string, changed: Map<Path, Version>): Promise<MergePlan> {
  requireWorkspace(project);
  const { folder, directory, workspace } = checkout;
  const plan: MergePlan = { writes: new Map(), conflicts: new Map(), problems: [], ours: new Map() };
  const { writes, conflicts, problems } = plan;
  const found = new Map<Path, Version>();

  for await (const [[path, version], load] of withEntries(directory, [...changed], ([, version]) => version)) {
    try {
      const member = readEntry(workspace, path, MAX_MERGED_BYTES);
      plan.ours.set(path, member);
      if (member && path.endsWith(OTHER_SIDE)) throw new Error('delete it once you have settled its conflict');
      if (member?.mode === LINK && member.bytes.includes(LARGE_FILES))
        throw new Error('it is a link to a large file, and no merge moves one. Put it back, and say so in your result');
      const theirs = readEntry(project, path, MAX_MERGED_BYTES);
      found.set(path, versionOf(theirs));
      const isUnchanged = version && theirs && version.blob === found.get(path)?.blob;
      const base = isUnchanged ? { ...theirs, mode: version.mode } : await load().catch(() => UNKNOWN_BASE);
      if (countMarkers(member) > countMarkers(base)) throw new Error('it still has conflict markers');
      const merged = await mergeFile(folder, base, member, theirs);
      if (!('clean' in merged) && isSensitive(nameOf(path)))
        throw new Error("the project's version is another, which you may not see. Take back your change, and say so");
      if (!('clean' in merged)) conflicts.set(path, { ...merged, theirs });
      else if (!isSameVersion(versionOf(merged.clean), versionOf(theirs))) writes.set(path, merged.clean);
    } catch (error) {
      problems.push(problemWith(path, error));
    }
  }

  const removed = removedBy(plan);
  for (const path of writes.keys()) {
    try {
      requireWritable(project, path, removed);
      if (!isSameVersion(found.get(path) ?? null, versionOf(readEntry(project, path, MAX_MERGED_BYTES))))
        throw new Error('someone is changing it in the project just now');
    } catch (error) {
      problems.push(problemWith(path, error));
    }
  }
  return plan;
}

const removedBy = ({ writes }: MergePlan): Set<Path> =>
  new Set([...writes].flatMap(([path, entry]) => (entry ? [] : [path])));

/** Makes these entries the base of the next merge. */
export async function moveBase(checkout: Checkout, entries: Iterable<[Path, Entry | null]>): Promise<void> {
  const versions = new Map<Path, Version>();
  for (const [path, entry] of entries)
    versions.set(prefixOf(checkout) + path, await storeEntry(checkout.directory, entry));
  await setIndexed(checkout, versions);
}

/** The files of the checkout that `markConflicts` writes. */
export const markedBy = ({ conflicts }: MergePlan): Path[] =>
  [...conflicts].map(([path, { markers }]) => (markers ? path : path + OTHER_SIDE));

/** Puts both sides of each conflict in the checkout. Resolves with sentences that say how to settle them. */
export async function markConflicts(checkout: Checkout, { conflicts }: MergePlan): Promise<string[]> {
  const sentences: string[] = [];
  for (const [path, { markers, theirs }] of conflicts) {
    const shown = markers ?? theirs ?? { mode: 0o644, bytes: Buffer.from('The project has deleted this file.\n') };
    try {
      await writeEntry(checkout.workspace, markers ? path : path + OTHER_SIDE, shown);
      // The member has now seen the project's side, so whatever it makes of the file is a change to that.
      await moveBase(checkout, [[path, theirs]]);
      const advice = markers
        ? 'Settle the conflict markers in it'
        : `Its side is in ${nameOf(path)}${OTHER_SIDE}: settle on one, and delete that`;
      sentences.push(problemWith(path, `the project has ${theirs ? 'changed' : 'deleted'} it meanwhile. ${advice}`));
    } catch (error) {
      sentences.push(problemWith(path, `the project has changed it meanwhile, and ${messageOf(error)}`));
    }
  }
  return sentences;
}

export const isClean = ({ conflicts, problems }: MergePlan): boolean => conflicts.size + problems.length === 0;

/** Carries out a clean plan. */
export async function writeMerge({ workspace }: Checkout, project: string, plan: MergePlan, begin: BeginTransaction) {
  const put = await begin(new Map([...plan.writes].map(([path, entry]) => [path, versionOf(entry)])));
  for (const path of removedBy(plan)) {
    await put(path, null);
    removeEmptyParents(project, path, (parent) => !statEntry(workspace, parent));
  }
  for (const [path, entry] of plan.writes) if (entry) await put(path, entry);
}

/** Merges a member's work. Resolves with the reason if nothing could be merged. */
export async function merge(
  checkout: Checkout,
  project: string,
  changed: Map<Path, Version>,
  begin: BeginTransaction,
): Promise<string | undefined> {
  const plan = await planMerge(checkout, project, changed);
  if (isClean(plan)) return void (await writeMerge(checkout, project, plan, begin));
  const problems = [...plan.problems, ...(await markConflicts(checkout, plan))];
  return `Nothing was merged into the project, and all your work is still in your checkout.\n${problems.slice(0, 50).join('\n')}`;
}
