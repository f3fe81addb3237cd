// Compares some paths of a workspace with the latest snapshot, and stores both versions of what has changed.
import { accessSync, constants, type Stats } from 'node:fs';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { inSlices } from '../../../platform/time-slices.ts';
import { type Entry, isFileOrLink, modeOf, parentsOf, readEntry, statEntry } from '../../files/entries.ts';
import { locate, type Path, tryLstat } from '../../files/paths.ts';
import { settledStamp } from '../../files/stamps.ts';
import { blobIdOf, isSameVersion, MAX_STORED_BYTES, storeEntry, type Version, versionOf } from '../../git/blobs.ts';
import type { Repository } from '../../git/git.ts';
import { isIndexable } from '../../git/git-index.ts';
import type { IgnoreRules } from './ignore-rules.ts';
import { overLimits, type SizeLimits } from './size-limits.ts';
import type { Seen, SnapshotState } from './state.ts';

const USER_ID = process.getuid?.();
const MISSING = 'none';

export interface Found {
  path: Path;
  before: Version;
  after: Version;
  /** Null if the file is gone. */
  stats: Stats | null;
  /** Its old content is the start of its new. */
  isAppended: boolean;
  /** The watcher's latest event about it, or about a folder that holds it. */
  event?: { path: Path; time: number };
}

const isUnder = (paths: { has(path: Path): boolean }, path: Path): boolean =>
  paths.has(path) || parentsOf(path).some((folder) => paths.has(`${folder}/`));

const latestEvent = (times: ReadonlyMap<Path, number>, file: Path): Found['event'] =>
  [...parentsOf(file), file]
    .map((path) => ({ path, time: times.get(path) ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .find(({ time }) => time > 0);

function skipStampAt(root: string, path: Path): string {
  const stats = tryLstat(locate(root, path.replace(/\/$/, '')));
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : MISSING;
}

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

/** One snapshot's work. It leaves `state` alone, and is itself the update to save. */
export class Comparison {
  readonly recent = new Map<Path, Seen>();
  readonly skipped = new Map<Path, string | null>();
  oversized = new Set<Path>();
  /** The files that may differ, with null for one that is gone. */
  readonly candidates = new Map<Path, Stats | null>();
  /** What has changed but is not stored. */
  readonly lost = new Set<Path>();
  private readonly checkedFolders = new Set<Path>();
  private readonly stamped = new Set<Path>();

  constructor(
    private readonly repository: Repository,
    private readonly state: SnapshotState,
    private readonly rules: IgnoreRules,
  ) {}

  get isEmpty(): boolean {
    return this.recent.size + this.skipped.size + this.oversized.size === 0;
  }

  /** Decides from names and times alone whether `path` has to be read. */
  consider(path: Path, { hadEvent, isTracked }: { hadEvent: boolean; isTracked: boolean }): void {
    const { state } = this;
    const gitDirectory = /^(.*?\/)??\.git(?=\/|$)/s.exec(path)?.[0];
    const isKept = state.has(path) || (isTracked && !isUnder(state.oversized, path));
    const ignored = gitDirectory || isKept ? undefined : this.rules.ignoredPartOf(path);
    if (gitDirectory) this.skip(`${gitDirectory}/logs/HEAD`);
    else if (ignored) {
      this.skip(ignored);
      if (hadEvent) this.lost.add(ignored);
    } else this.considerFile(path);
  }

  /** Drops the largest groups of new files, until the rest fit. */
  applyLimits(limits: SizeLimits): void {
    const sizes = new Map<Path, number>();
    for (const [path, stats] of this.candidates) if (stats && !this.state.get(path)?.[0]) sizes.set(path, stats.size);
    this.oversized = overLimits(sizes, limits);
    if (this.oversized.size === 0) return;
    for (const path of sizes.keys()) if (isUnder(this.oversized, path)) this.candidates.delete(path);
    for (const path of this.oversized) this.skip(path);
  }

  /** Reads and stores the candidates. */
  async findChanges(eventTimes: ReadonlyMap<Path, number>): Promise<Found[]> {
    const changes: Found[] = [];
    await inSlices(this.candidates, async ([path, stats]) => {
      const change = await this.read(path, stats);
      if (change) changes.push({ ...change, event: latestEvent(eventTimes, path) });
    });
    return changes;
  }

  private considerFile(path: Path): void {
    const stats = statIfStorable(this.repository.tree, path, this.checkedFolders);
    if (stats === undefined) {
      this.giveUp(path);
      return;
    }
    for (const name of [path, `${path}/`].filter((name) => this.state.skipped.has(name))) {
      this.skipped.set(name, null);
      if (skipStampAt(this.repository.tree, name) === MISSING) this.lost.add(name);
    }
    const mayDiffer = stats ? !this.state.isUnchanged(path, stats) : this.state.get(path)?.[0];
    if (mayDiffer) this.candidates.set(path, stats);
  }

  private async read(path: Path, stats: Stats | null): Promise<Found | undefined> {
    const { state, repository } = this;
    const [before = null, size = 0, oldStamp] = state.get(path) ?? [];
    // The stamp is from before the reading, so it cannot vouch for a later write.
    const stamp = stats ? settledStamp(stats) : undefined;
    const entry = readWithRetry(repository.tree, path);
    if (entry === undefined) return void this.giveUp(path);
    if (isSameVersion(before, versionOf(entry))) {
      const knowsMore = entry && (entry.bytes.length !== size || (stamp && stamp !== oldStamp));
      if (knowsMore) this.recent.set(path, [before, entry.bytes.length, stamp]);
      return undefined;
    }
    const after = await storeEntry(repository.directory, entry, { durably: false });
    this.recent.set(path, [after, entry?.bytes.length, stamp]);
    // A file that is no longer ignored or too large is not a new file.
    const wasSkipped = state.has(path) ? state.skipped.has(path) : isUnder(state.skipped, path);
    if (!before && wasSkipped) return undefined;
    const hasGrown = entry !== null && entry.bytes.length > size;
    const isAppended = hasGrown && blobIdOf(entry.bytes.subarray(0, size)) === before?.blob;
    return { path, before, after, stats: entry && stats, isAppended };
  }

  private giveUp(path: Path): void {
    this.skip(path);
    if (this.state.get(path)?.[0]) this.recent.set(path, [null]);
  }

  private skip(path: Path): void {
    if (this.stamped.has(path)) return;
    this.stamped.add(path);
    const { skipped } = this.state;
    const [oldStamp, stamp] = [skipped.get(path) ?? MISSING, skipStampAt(this.repository.tree, path)];
    if (stamp === oldStamp) return;
    this.skipped.set(path, stamp === MISSING ? null : stamp);
    // When a rule for a folder gives way to one for its files, that is no change to them.
    if (skipped.has(path) || !isUnder(skipped, path)) this.lost.add(path);
  }
}
