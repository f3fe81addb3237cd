// A snapshot finds what has changed in a workspace since the one before, and keeps both versions.
import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import {
  type Entry,
  isFileOrLink,
  isOlderThan,
  LINK,
  locate,
  modeOf,
  type Path,
  parentsOf,
  readEntry,
  statEntry,
} from '../files/entries.ts';
import { isSame, keep, MAX_KEPT_BYTES, type Version, versionOf } from '../git/blobs.ts';
import { ignore, type Repository } from '../git/git.ts';
import { isIndexable, scan } from '../git/git-index.ts';
import { type Allowance, crowdedOut } from './crowding.ts';
import { hasSnapshot, loadModes, loadSeen, type Seen, saveSeen, settle } from './seen.ts';
import { trackedThoughIgnored } from './tracked.ts';

const NEW_BETWEEN_COMMANDS: Allowance = { files: 100_000, bytes: 512 * 2 ** 20 };
const NEW_DURING_COMMANDS: Allowance = { files: 5000, bytes: 128 * 2 ** 20 };
/** Recent files are read again by every snapshot, so past this they move into the index. */
const RECENT: Allowance = { files: 32, bytes: 2 ** 20 };
const USER_ID = process.getuid?.();
const MAX_STAMPS = 2000;
const KEEP_AT_ONCE = 16;

export interface Findings {
  /** A `foreign` file was not made here but moved in, so it may be the only copy of something. */
  changes: { path: Path; before: Version; after: Version; foreign: boolean }[];
  /** What has changed, and is not kept. */
  lost: Path[];
}

interface Options {
  /** Paths that are no business of this snapshot. */
  passOver(path: Path): boolean;
  /** Whoever wants the findings, and since when. It has them before the snapshot counts, so a crash loses none. */
  observer?: { since: number; note(findings: Findings): Promise<void> };
}

const stampOf = (stats?: Stats): string => (stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'none');
const isUnder = (paths: { has(path: Path): boolean }, path: Path): boolean =>
  paths.has(path) || parentsOf(path).some((folder) => paths.has(`${folder}/`));

function stampAt(root: string, path: Path): string {
  try {
    return stampOf(lstatSync(locate(root, path.replace(/\/$/, '')), { throwIfNoEntry: false }));
  } catch {
    return stampOf();
  }
}

/** The file or link at `path`, null if there is none, and undefined if it cannot be kept. */
function inspect(root: string, path: Path, checked: Set<Path>): Stats | null | undefined {
  try {
    const stats = statEntry(root, path, checked);
    if (!isFileOrLink(stats)) return null;
    const isOursToRead = stats.uid === USER_ID && stats.mode & 0o400;
    if (stats.isFile() && !isOursToRead) accessSync(locate(root, path), constants.R_OK);
    return stats.size <= MAX_KEPT_BYTES && isIndexable(path, modeOf(stats)) ? stats : undefined;
  } catch {
    return undefined;
  }
}

/** A running program may replace or remove a file just as it is read. Undefined if that happens twice. */
function readIfStill(root: string, path: Path, attempts = 2): Entry | null | undefined {
  try {
    return readEntry(root, path, MAX_KEPT_BYTES);
  } catch {
    return attempts > 1 ? readIfStill(root, path, attempts - 1) : undefined;
  }
}

export async function snapshot(repository: Repository, { passOver, observer }: Options): Promise<Seen> {
  const { directory, tree } = repository;
  const isFirst = !hasSnapshot(repository);
  const { recent, skipped: wasSkipped, crowded } = loadSeen(repository);
  const { changed, ignored, nested } = await scan(repository);
  // What the user's git tracks is kept even where it is ignored. Once it is in the index, no scan calls it ignored.
  const [isIgnored, isCrowded] = [new Set(ignored), new Set(crowded)];
  for (const path of ignored.length > 0 ? await trackedThoughIgnored(tree, nested) : [])
    if (isUnder(isIgnored, path) && !isUnder(isCrowded, path)) changed.set(path, null);
  const seen: Seen = { recent, skipped: new Map(), crowded };
  const skip = (path: Path): void =>
    void seen.skipped.set(path, seen.skipped.size < MAX_STAMPS ? stampAt(tree, path) : '');
  for (const folder of ['', ...nested]) skip(`${folder}.git/logs/HEAD`);

  const suspects = new Map<Path, Stats | null>();
  const checked = new Set<Path>();
  const newSizes = new Map<Path, number>();
  for (const path of new Set([...changed.keys(), ...recent.keys()])) {
    if (passOver(path)) continue;
    if (suspects.size % 1000 === 999) await breathe();
    const stats = inspect(tree, path, checked);
    const isKept = recent.has(path) ? recent.get(path) : changed.get(path);
    if (stats === undefined) {
      skip(path);
      if (isKept) recent.set(path, null);
    } else suspects.set(path, stats);
    if (stats && !isKept) newSizes.set(path, stats.size);
  }

  const left = crowdedOut(newSizes, observer ? NEW_DURING_COMMANDS : NEW_BETWEEN_COMMANDS);
  if (left.size > 0) {
    ignore(directory, [...left]);
    for (const path of newSizes.keys()) if (isUnder(left, path)) suspects.delete(path);
    seen.crowded = [...crowded, ...left];
  }
  for (const path of [...left, ...ignored.filter((entry) => !changed.has(entry))])
    if (!recent.get(path) && !passOver(path) && !/\.muster-[^/]*\.tmp$/.test(path)) skip(path);

  if (!observer && (isFirst || suspects.size > RECENT.files)) {
    const present = new Map<Path, number>();
    for (const [path, stats] of suspects) {
      if (stats) present.set(path, modeOf(stats));
      else recent.set(path, null);
    }
    await settle(repository, seen, present);
    return seen;
  }

  const changes: Findings['changes'] = [];
  let modes: Map<Path, number> | undefined;
  async function compare(path: Path): Promise<void> {
    let before = recent.has(path) ? (recent.get(path) ?? null) : (changed.get(path) ?? null);
    if (before && !recent.has(path)) {
      modes ??= loadModes(repository);
      before = { ...before, mode: modes.get(path) ?? before.mode };
    }
    const entry = readIfStill(tree, path);
    if (entry === undefined) {
      recent.set(path, null);
      return skip(path);
    }
    const after = isSame(before, versionOf(entry)) ? before : await keep(directory, entry);
    // A file that is no longer ignored is not a new file.
    if (after !== before && (before || !isUnder(wasSkipped, path)))
      changes.push({ path, before: recent.has(path) ? before : narrowed(before, after), after, foreign: false });
    recent.set(path, after);
  }
  const paths = [...suspects.keys()];
  for (let at = 0; at < paths.length; at += KEEP_AT_ONCE)
    await Promise.all(paths.slice(at, at + KEEP_AT_ONCE).map(compare));

  if (observer) {
    const knownBlobs = new Set(changes.map(({ before }) => before?.blob));
    for (const change of changes) {
      const stats = suspects.get(change.path);
      if (stats && !change.before)
        change.foreign = isOlderThan(stats, observer.since) && !knownBlobs.has(change.after?.blob);
    }
    const lost = [...new Set([...wasSkipped.keys(), ...seen.skipped.keys()])].filter((path) => {
      // Once one file of an ignored folder is kept, the others are listed one by one. That is no change to them.
      if (!wasSkipped.has(path) && isUnder(wasSkipped, path)) return false;
      const [was = stampOf(), is = stampAt(tree, path)] = [wasSkipped.get(path), seen.skipped.get(path)];
      return was && is && was !== is && !passOver(path);
    });
    await observer.note({ changes, lost });
  }
  await saveSeen(repository, seen);
  const bytes = [...suspects.values()].reduce((sum, stats) => sum + (stats?.size ?? 0), 0);
  if (recent.size > RECENT.files || bytes > RECENT.bytes) await settle(repository, seen);
  return seen;
}

/** Git notices no chmod but of the executable bit. The user may have made the file private long ago, so it stays so. */
function narrowed(before: Version, after: Version): Version {
  if (!before || !after || before.mode === LINK || after.mode === LINK || (before.mode ^ after.mode) & 0o100)
    return before;
  return { ...before, mode: before.mode & (after.mode | 0o700) };
}
