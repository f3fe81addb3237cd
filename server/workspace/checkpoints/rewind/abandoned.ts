// What becomes of a transaction that a crash or an error cut short.

import { type Path, readEntry } from '../../files/entries.ts';
import { isSame, type Version, versionOf } from '../../git/blobs.ts';
import type { Repository } from '../../git/git.ts';
import type { Change, Line, Logs } from '../log.ts';
import { cannotRestore } from './plan.ts';
import { type Intent, rollBack } from './transactions.ts';

/** Takes the transaction back unless it `happened`, and makes its conversation's log agree with the files. */
export async function settleTransaction(
  repository: Repository,
  logs: Logs,
  intent: Intent,
  happened: boolean,
): Promise<Change[]> {
  const { conversation, epoch, at, files } = intent;
  const failed = happened ? [] : await rollBack(repository, intent);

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

function hasVersion(tree: string, path: Path, version: Version): boolean {
  try {
    return isSame(version, versionOf(readEntry(tree, path, Infinity)));
  } catch {
    return false;
  }
}
