// A snapshot finds what has changed in a workspace since the one before, and keeps both versions.
import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import {
  type Entry,
  isFileOrLink,
  isOlderThan,
  LINK,
  modeOf,
  parentsOf,
  readEntry,
  statEntry,
} from '../files/entries.ts';
import { locate, type Path } from '../files/paths.ts';
import { isSameVersion, MAX_STORED_BYTES, storeEntry, type Version, versionOf } from '../git/blobs.ts';
import { ignore, type Repository } from '../git/git.ts';
import { isIndexable, scan } from '../git/git-index.ts';
import { overLimits, type SizeLimits } from './size-limits.ts';
import { flushToIndex, hasSnapshot, loadModes, loadState, type SnapshotState, saveState } from './snapshot-state.ts';
import { trackedThoughIgnored } from './tracked.ts';

const NEW_BETWEEN_COMMANDS: SizeLimits = { files: 100_000, bytes: 512 * 2 ** 20 };
const NEW_DURING_COMMANDS: SizeLimits = { files: 5000, bytes: 128 * 2 ** 20 };
/** Recent files are read again by every snapshot, so past this they move into the index. */
const RECENT: SizeLimits = { files: 32, bytes: 2 ** 20 };
const USER_ID = process.getuid?.();
const MAX_STAMPS = 2000;
const KEEP_AT_ONCE = 16;

export interface Findings {
  /** A file that was `movedIn` is older than the command, so it may be the only copy of something. */
  changes: { path: Path; before: Version; after: Version; movedIn: boolean }[];
  /** What has changed but is not stored. */
  lost: Path[];
}

interface Options {
  /** Paths that this snapshot leaves out. */
  isExcluded(path: Path): boolean;
  /** Gets the findings before the snapshot is saved, so that a crash loses none. `since` is when its commands began. */
  listener?: { since: number; note(findings: Findings): Promise<void> };
}

const stampOf = (stats?: Stats): string => (stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'none');
const isUnder = (paths: { has(path: Path): boolean }, path: Path): boolean =>
  paths.has(path) || parentsOf(path).some((folder) => paths.has(`${folder}/`));

const stampAt = (root: string, path: Path): string =>
  stampOf(unlessFails(() => lstatSync(locate(root, path.replace(/\/$/, '')), { throwIfNoEntry: false })));

/** The file or link at `path`, null if there is none, and undefined if it cannot be kept. */
function statIfStorable(root: string, path: Path, checked: Set<Path>): Stats | null | undefined {
  return unlessFails(() => {
    const stats = statEntry(root, path, checked);
    if (!isFileOrLink(stats)) return null;
    const isOursToRead = stats.uid === USER_ID && stats.mode & 0o400;
    if (stats.isFile() && !isOursToRead) accessSync(locate(root, path), constants.R_OK);
    return stats.size <= MAX_STORED_BYTES && isIndexable(path, modeOf(stats)) ? stats : undefined;
  });
}

/** A running program may replace or remove a file just as it is read. Undefined if that happens twice. */
function readWithRetry(root: string, path: Path): Entry | null | undefined {
  const read = () => unlessFails(() => readEntry(root, path, MAX_STORED_BYTES));
  const entry = read();
  return entry === undefined ? read() : entry;
}

export async function snapshot(repository: Repository, { isExcluded, listener }: Options): Promise<SnapshotState> {
  const { directory, tree } = repository;
  const isFirst = !hasSnapshot(repository);
  const { recent, skipped: wasSkipped, oversized } = loadState(repository);
  const { changed, ignored, nested } = await scan(repository);
  // What the user's git tracks is kept even where it is ignored. Once it is in the index, no scan calls it ignored.
  const [ignoredPaths, oversizedPaths] = [new Set(ignored), new Set(oversized)];
  for (const path of ignored.length > 0 ? await trackedThoughIgnored(tree, nested) : [])
    if (isUnder(ignoredPaths, path) && !isUnder(oversizedPaths, path)) changed.set(path, null);
  const state: SnapshotState = { recent, skipped: new Map(), oversized };
  const skip = (path: Path): void =>
    void state.skipped.set(path, state.skipped.size < MAX_STAMPS ? stampAt(tree, path) : '');
  for (const folder of ['', ...nested]) skip(`${folder}.git/logs/HEAD`);

  const candidates = new Map<Path, Stats | null>();
  const checked = new Set<Path>();
  const newSizes = new Map<Path, number>();
  for (const path of new Set([...changed.keys(), ...recent.keys()])) {
    if (isExcluded(path)) continue;
    if (candidates.size % 1000 === 999) await yieldToEventLoop();
    const stats = statIfStorable(tree, path, checked);
    const isKept = recent.has(path) ? recent.get(path) : changed.get(path);
    if (stats === undefined) {
      skip(path);
      if (isKept) recent.set(path, null);
    } else candidates.set(path, stats);
    if (stats && !isKept) newSizes.set(path, stats.size);
  }

  const excluded = overLimits(newSizes, listener ? NEW_DURING_COMMANDS : NEW_BETWEEN_COMMANDS);
  if (excluded.size > 0) {
    ignore(directory, [...excluded]);
    for (const path of newSizes.keys()) if (isUnder(excluded, path)) candidates.delete(path);
    state.oversized = [...oversized, ...excluded];
  }
  for (const path of [...excluded, ...ignored.filter((entry) => !changed.has(entry))])
    if (!recent.get(path) && !isExcluded(path) && !/\.muster-[^/]*\.tmp$/.test(path)) skip(path);

  if (!listener && (isFirst || candidates.size > RECENT.files)) {
    const present = new Map<Path, number>();
    for (const [path, stats] of candidates) {
      if (stats) present.set(path, modeOf(stats));
      else recent.set(path, null);
    }
    await flushToIndex(repository, state, present);
    return state;
  }

  const changes: Findings['changes'] = [];
  let modes: Map<Path, number> | undefined;
  async function compare(path: Path): Promise<void> {
    let before = recent.has(path) ? (recent.get(path) ?? null) : (changed.get(path) ?? null);
    if (before && !recent.has(path)) {
      modes ??= loadModes(repository);
      before = { ...before, mode: modes.get(path) ?? before.mode };
    }
    const entry = readWithRetry(tree, path);
    if (entry === undefined) {
      recent.set(path, null);
      return skip(path);
    }
    const after = isSameVersion(before, versionOf(entry)) ? before : await storeEntry(directory, entry);
    // A file that is no longer ignored is not a new file.
    const wasOnlyIgnored = !before && isUnder(wasSkipped, path);
    const original = recent.has(path) ? before : withNarrowerMode(before, after);
    if (after !== before && !wasOnlyIgnored) changes.push({ path, before: original, after, movedIn: false });
    recent.set(path, after);
  }
  const paths = [...candidates.keys()];
  for (let at = 0; at < paths.length; at += KEEP_AT_ONCE)
    await Promise.all(paths.slice(at, at + KEEP_AT_ONCE).map(compare));

  if (listener) {
    const knownBlobs = new Set(changes.map(({ before }) => before?.blob));
    for (const change of changes) {
      const stats = candidates.get(change.path);
      if (stats && !change.before)
        change.movedIn = isOlderThan(stats, listener.since) && !knownBlobs.has(change.after?.blob);
    }
    const lost = [...new Set([...wasSkipped.keys(), ...state.skipped.keys()])].filter((path) => {
      // Once one file of an ignored folder is kept, the others are listed one by one. That is no change to them.
      if (!wasSkipped.has(path) && isUnder(wasSkipped, path)) return false;
      const oldStamp = wasSkipped.get(path) ?? stampOf();
      const newStamp = state.skipped.get(path) ?? stampAt(tree, path);
      // An empty stamp means that there were too many to take.
      return oldStamp && newStamp && oldStamp !== newStamp && !isExcluded(path);
    });
    await listener.note({ changes, lost });
  }
  await saveState(repository, state);
  const bytes = [...candidates.values()].reduce((sum, stats) => sum + (stats?.size ?? 0), 0);
  if (recent.size > RECENT.files || bytes > RECENT.bytes) await flushToIndex(repository, state);
  return state;
}

/** Git misses a chmod that leaves the executable bit alone, so the old version gets no wider permissions than the new. */
function withNarrowerMode(before: Version, after: Version): Version {
  if (!before || !after || before.mode === LINK || after.mode === LINK) return before;
  const executableChanged = (before.mode ^ after.mode) & 0o100;
  if (executableChanged) return before;
  return { ...before, mode: before.mode & (after.mode | 0o700) };
}
