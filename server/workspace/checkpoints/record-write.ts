// Records a write whose paths are known beforehand: their versions are logged before it, and again after it.
import { setTimeout as sleep } from 'node:timers/promises';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { FROZEN_MS, frozenNeighbour } from '../../platform/data/neighbours.ts';
import { readEntry } from '../files/entries.ts';
import type { Path } from '../files/paths.ts';
import { MAX_STORED_BYTES, storeEntry } from '../git/blobs.ts';
import type { CheckpointDirectory } from './directory.ts';
import { type Author, type Change, changesIn, type Line } from './log.ts';
import { cannotRestore } from './rewind/plan.ts';
import { claimedPaths, claimPaths } from './writes.ts';

const POLL_MS = 20;

/** Stores the file's present version as one side of a change, or says why it cannot. */
async function withVersion(
  { repository }: CheckpointDirectory,
  change: Change,
  side: 'before' | 'after',
): Promise<Line> {
  try {
    const entry = readEntry(repository.tree, change.path, MAX_STORED_BYTES);
    return { ...change, [side]: await storeEntry(repository.directory, entry) };
  } catch (error) {
    return { epoch: change.epoch, lost: cannotRestore(change.path, error) };
  }
}

/** Logs the old versions and claims the paths. Undefined if another server is writing one of them. */
async function tryToStart(store: CheckpointDirectory, { conversation, epoch, agent }: Author, paths: readonly Path[]) {
  const { repository, environment } = store;
  const taken = claimedPaths(repository.directory, environment.neighbours);
  if (paths.some((path) => taken.has(path))) return undefined;
  await store.observer.catchUp();
  const at = Date.now();
  const lines: Line[] = [];
  for (const path of paths) lines.push(await withVersion(store, { epoch, agent, path, before: null, at }, 'before'));
  await store.logs.append(conversation, lines);
  return { changes: changesIn(lines), release: claimPaths(repository.directory, environment.neighbours, paths) };
}

async function start(store: CheckpointDirectory, author: Author, paths: readonly Path[]) {
  let timeout: AbortSignal | undefined;
  for (;;) {
    const started = await store.withLock(() => tryToStart(store, author, paths));
    if (started) return started;
    timeout ??= timeoutSignal(FROZEN_MS);
    if (timeout.aborted) throw frozenNeighbour();
    await sleep(POLL_MS);
  }
}

function finish(store: CheckpointDirectory, { conversation }: Author, changes: readonly Change[]): Promise<void> {
  return store.withLock(async () => {
    const lines: Line[] = [];
    for (const change of changes) lines.push(await withVersion(store, change, 'after'));
    await store.logs.append(conversation, lines, { durably: false });
    await store.observer.markAsSeen(changesIn(lines));
  });
}

/** `write` is told which of the paths can be restored. */
export async function recordWrite<Result>(
  store: CheckpointDirectory,
  author: Author,
  paths: readonly Path[],
  write: (recorded: Set<Path>) => Promise<Result>,
): Promise<Result> {
  const started = await store.orLogFailure(author, start(store, author, paths));
  try {
    return await write(new Set(started?.changes.map(({ path }) => path)));
  } finally {
    if (started) await store.orLogFailure(author, finish(store, author, started.changes));
    started?.release();
  }
}
