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
const OTHER_SIDE = '.muster-conflict';

/** Why the merge may not write to these paths, if it may not. */
export function refuseProtected(project: string, paths: Path[], guarded: readonly string[]): string | undefined {
  // A link in the place of a protected path's folder would replace it too. A disk may ignore letter case.
  const lowered = guarded.map((path) => path.toLowerCase());
  const refused = paths.filter((path) => {
    const file = join(project, nameOf(path)).toLowerCase();
    return /(^|\/)\.git(\/|$)/i.test(path) || lowered.some((other) => isInside(other, file) || isInside(file, other));
  });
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

/** `changed` has the base version of each path in the project. Resolves with the reason if nothing could be merged. */
export async function merge(
  checkout: Checkout,
  project: string,
  changed: Map<Path, Version>,
  begin: BeginTransaction,
): Promise<string | undefined> {
  requireWorkspace(project);
  const { folder, directory, workspace } = checkout;
  const writes = new Map<Path, Entry | null>();
  const conflicts = new Map<Path, { markers?: Entry; theirs: Entry | null }>();
  const found = new Map<Path, Version>();
  const problems: string[] = [];
  const addProblem = (path: Path, error: unknown): void => void problems.push(`${nameOf(path)}: ${messageOf(error)}.`);

  for await (const [[path, version], load] of withEntries(directory, [...changed], ([, version]) => version)) {
    try {
      const member = readEntry(workspace, path, MAX_MERGED_BYTES);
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
      addProblem(path, error);
    }
  }

  for (const [path, { markers, theirs }] of conflicts) {
    const shown = markers ?? theirs ?? { mode: 0o644, bytes: Buffer.from('The project has deleted this file.\n') };
    try {
      await writeEntry(workspace, markers ? path : path + OTHER_SIDE, shown);
      // The member has now seen the project's side, so whatever it makes of the file is a change to that.
      const seen = await storeEntry(directory, theirs);
      await setIndexed(checkout, new Map([[prefixOf(checkout) + path, seen]]));
      const advice = markers
        ? 'Settle the conflict markers in it'
        : `Its side is in ${nameOf(path)}${OTHER_SIDE}: settle on one, and delete that`;
      addProblem(path, `the project has ${theirs ? 'changed' : 'deleted'} it meanwhile. ${advice}`);
    } catch (error) {
      addProblem(path, `the project has changed it meanwhile, and ${messageOf(error)}`);
    }
  }

  const removed = new Set([...writes].flatMap(([path, entry]) => (entry ? [] : [path])));
  for (const path of writes.keys()) {
    try {
      requireWritable(project, path, removed);
      if (!isSameVersion(found.get(path) ?? null, versionOf(readEntry(project, path, MAX_MERGED_BYTES))))
        throw new Error('someone is changing it in the project just now');
    } catch (error) {
      addProblem(path, error);
    }
  }
  if (problems.length > 0)
    return `Nothing was merged into the project, and all your work is still in your checkout.\n${problems.slice(0, 50).join('\n')}`;

  const put = await begin(new Map([...writes].map(([path, entry]) => [path, versionOf(entry)])));
  for (const path of removed) {
    await put(path, null);
    removeEmptyParents(project, path, (parent) => !statEntry(workspace, parent));
  }
  for (const [path, entry] of writes) if (entry) await put(path, entry);
  return undefined;
}
