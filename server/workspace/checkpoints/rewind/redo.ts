// Checkpoints have every version that a conversation wrote, so its work outlasts the folder that it was done in.
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { readEntry, writeEntry } from '../../files/entries.ts';
import type { Path } from '../../files/paths.ts';
import { isSameVersion, MAX_STORED_BYTES, type Version, versionOf } from '../../git/blobs.ts';
import type { Repository } from '../../git/git.ts';
import { changesIn, Logs } from '../log.ts';
import { putVersions } from './put-versions.ts';

/**
 * Gives each file the last version that the conversation left in it, unless it now has one that the conversation never
 * saw, which is someone else's work. Resolves with the files that did not get theirs.
 */
export async function redoChanges(repository: Repository, conversation: string): Promise<Path[]> {
  const { directory, tree } = repository;
  const histories = new Map<Path, Version[]>();
  for (const { path, before, after, uncertain } of changesIn(await new Logs(directory).read(conversation))) {
    // A command that ran while the folder was deleted has seen every file go.
    if (after === undefined || (after === null && uncertain)) continue;
    histories.set(path, [...(histories.get(path) ?? []), before, after]);
  }

  const moves = [...histories].map(([path, versions]) => {
    const from = unlessFails(() => versionOf(readEntry(tree, path, MAX_STORED_BYTES))) ?? null;
    const isKnown = versions.some((version) => version?.blob === from?.blob);
    return { path, from, to: versions.at(-1) ?? null, since: 0, isKnown };
  });
  const needed = moves.filter(({ from, to }) => !isSameVersion(from, to));
  const safe = needed.filter(({ isKnown }) => isKnown);
  const { failed } = await putVersions(repository, safe, (path, entry) => writeEntry(tree, path, entry));
  return needed.filter(({ path, isKnown }) => !isKnown || failed.has(path)).map(({ path }) => path);
}
