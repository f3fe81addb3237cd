// What becomes of a transaction that a crash or an error cut short.

import { dirname, join } from 'node:path';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { tempNameOf } from '../../files/disk.ts';
import { type Entry, isOlderThan, readEntry, removeEmptyParents, writeEntry } from '../../files/entries.ts';
import type { Path } from '../../files/paths.ts';
import { isSameVersion, type Version, versionOf } from '../../git/blobs.ts';
import type { Repository } from '../../git/git.ts';
import type { Change, Line, Logs } from '../log.ts';
import { cannotRestore } from './plan.ts';
import { putVersions } from './put-versions.ts';
import type { Intent } from './transactions.ts';

/** Undoes what a transaction wrote, except in files that someone has changed since. It is safe to repeat. */
async function rollBack(repository: Repository, { id, at, files }: Intent): Promise<Map<Path, unknown>> {
  const { tree } = repository;
  const put = (path: Path, entry: Entry | null) => writeEntry(tree, path, entry, id);
  for (const folder of new Set(files.map(({ path }) => dirname(path)))) await put(join(folder, tempNameOf(id)), null);
  const moves = files.map(({ path, before, after }) => ({ path, from: after, to: before, since: at }));
  const { failed } = await putVersions(repository, moves, put);
  // The crash may have come between making a folder and writing its file.
  for (const { path, before } of files)
    if (!before) removeEmptyParents(tree, path, (_, stats) => !isOlderThan(stats, at));
  return failed;
}

/** Rolls the transaction back unless it was committed, and makes its conversation's log agree with the files. */
export async function settleTransaction(
  repository: Repository,
  logs: Logs,
  intent: Intent,
  isCommitted: boolean,
): Promise<Change[]> {
  const { conversation, epoch, at, files } = intent;
  const failed = isCommitted ? [] : await rollBack(repository, intent);

  const logged = new Map<Path, Version>();
  for (const line of await logs.read(conversation))
    if ('path' in line) logged.set(line.path, line.after === undefined ? line.before : line.after);
  // A file that has neither version was changed by someone else, which a later plan sees for itself.
  const changes = files.map(({ path, before, after }) => ({
    epoch,
    at,
    path,
    before: logged.has(path) ? (logged.get(path) ?? null) : before,
    after: hasVersion(repository.tree, path, after) ? after : before,
  }));
  const losses: Line[] = [...failed].map(([path, error]) => ({ epoch, lost: cannotRestore(path, error) }));
  await logs.append(conversation, [...changes, ...losses]);
  return changes;
}

const hasVersion = (tree: string, path: Path, version: Version): boolean =>
  unlessFails(() => isSameVersion(version, versionOf(readEntry(tree, path, Infinity)))) ?? false;
