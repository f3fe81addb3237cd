// A workspace as the latest snapshot saw it. Most files are in git's index. `seen.json` has a line for each snapshot
// since, so saving one costs an append, and a neighbouring server reads only what is new.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { inSlices } from '../../../platform/time-slices.ts';
import { replaceFile } from '../../files/disk.ts';
import { LINK } from '../../files/entries.ts';
import { readJson, writeJson } from '../../files/json-file.ts';
import { type Path, toPath } from '../../files/paths.ts';
import { identityOf, settledStamp, settlesAt } from '../../files/stamps.ts';
import { syncSoon } from '../../files/sync-soon.ts';
import type { Version } from '../../git/blobs.ts';
import type { Repository } from '../../git/git.ts';
import { addToIndex, setIndexed } from '../../git/git-index.ts';
import { IndexFile } from '../../git/index-file.ts';
import type { Borrowed } from './borrow.ts';

const FORMAT = 2;
/** How far the lines may outgrow the first before they are merged into it. */
const MAX_GROWTH_BYTES = 2 ** 20;

/** While a file has this `stamp`, it need not be read again. */
export type Seen = [version: Version, size?: number, stamp?: string];

export interface Update {
  recent: Iterable<[Path, Seen]>;
  /** Null means that the path is no longer skipped. */
  skipped: Iterable<[Path, string | null]>;
  oversized?: Iterable<Path>;
}

type StoredLine = [[Path, ...Seen][], [Path, string | null][], Path[], format?: number];

const encode = ({ recent, skipped, oversized = [] }: Update): string =>
  JSON.stringify([[...recent].map(([path, seen]) => [path, ...seen]), [...skipped], [...oversized], FORMAT]);

export class SnapshotState {
  /** What is newer than the index. */
  readonly recent = new Map<Path, Seen>();
  /** What is not stored, because it is ignored, huge or unreadable, with a stamp that changes when it does. */
  readonly skipped = new Map<Path, string>();
  /** What was left out for good, because it was over the size limits. */
  readonly oversized = new Set<Path>();
  index = new IndexFile();
  /** False before the first snapshot. */
  exists = false;
  /** It is from a release that did not notice every chmod, and left out all but 100,000 files. */
  isOutdated = false;
  /** Where each path is in the index. */
  private entries = new Map<Path, number>();
  /** The permissions of indexed files, where they are not the 644 or 755 that git would say. */
  private modes = new Map<Path, number>();
  private readonly file: string;
  private readonly indexFile: string;
  private readonly modesFile: string;
  private indexIdentity = '';
  private loaded = { identity: '', length: 0, firstLength: 0 };

  constructor(private readonly repository: Repository) {
    this.file = join(repository.directory, 'seen.json');
    this.indexFile = join(repository.directory, 'index');
    this.modesFile = join(repository.directory, 'modes.json');
  }

  /** Catches up with the disk. True if everything had to be read again. */
  async load(): Promise<boolean> {
    const [stats, indexStats] = [this.file, this.indexFile].map((file) => fs.statSync(file, { throwIfNoEntry: false }));
    const [identity, indexIdentity] = [identityOf(stats) ?? 'none', `${identityOf(indexStats)} ${indexStats?.mtimeMs}`];
    const isReplaced = identity !== this.loaded.identity || indexIdentity !== this.indexIdentity;
    if (indexIdentity !== this.indexIdentity) {
      this.index = indexStats ? await IndexFile.read(this.indexFile) : new IndexFile();
      this.entries = new Map();
      await inSlices(this.index.paths, (path) => this.entries.set(path, this.entries.size));
      this.modes = new Map(readJson<[Path, number][]>(this.modesFile, []));
      this.indexIdentity = indexIdentity;
    }
    if (identity !== this.loaded.identity) {
      for (const collection of [this.recent, this.skipped, this.oversized]) collection.clear();
      this.isOutdated = false;
      this.loaded = { identity, length: 0, firstLength: stats?.size ?? 0 };
    }
    this.exists = stats !== undefined;
    if (stats && stats.size > this.loaded.length) this.readUpTo(stats.size);
    return isReplaced;
  }

  has = (path: Path): boolean => this.recent.has(path) || this.entries.has(path);

  get(path: Path): Seen | undefined {
    const { index, recent, modes } = this;
    const entry = this.entries.get(path);
    if (recent.has(path) || entry === undefined) return recent.get(path);
    return [{ mode: modes.get(path) ?? index.modeOf(entry), blob: index.blobOf(entry) }, index.sizeOf(entry)];
  }

  /** Whether the file's times prove that it is as it was seen. */
  isUnchanged(path: Path, stats: fs.Stats): boolean {
    const seen = this.recent.get(path);
    if (seen) return Boolean(seen[2]) && seen[2] === settledStamp(stats);
    const entry = this.entries.get(path);
    return entry !== undefined && settlesAt(stats.ctimeMs) < this.index.writtenAt && this.index.matches(entry, stats);
  }

  blobs(): string[] {
    return [...this.index.paths, ...this.recent.keys()].flatMap((path) => this.get(path)?.[0]?.blob ?? []);
  }

  async save(update: Update): Promise<void> {
    // The break comes first, so that a line that a crash cut short cannot spoil the next.
    fs.appendFileSync(this.file, `\n${encode(update)}`, { mode: 0o600 });
    syncSoon(this.file);
    await this.load();
    if (this.loaded.length > 2 * this.loaded.firstLength + MAX_GROWTH_BYTES) await this.rewrite();
  }

  /** Starts a first snapshot, which exists once it is saved. `checked` is when the files were found to match. */
  async adopt({ index, modes }: Borrowed, checked: Date): Promise<void> {
    await this.saveModes(modes);
    await replaceFile(toPath(this.indexFile), { mode: 0o600, bytes: index });
    fs.utimesSync(this.indexFile, checked, checked);
    await this.load();
  }

  async forget(): Promise<void> {
    for (const file of [this.file, this.modesFile, this.indexFile]) fs.rmSync(file, { force: true });
    await this.load();
  }

  /** Has git read the recent files and those of `more` into the index. Each comes with its mode, or null if it is gone. */
  async flushToIndex(more: ReadonlyMap<Path, number | null>): Promise<void> {
    const files = new Map([...this.recent].map(([path, [version]]) => [path, version?.mode ?? null]));
    for (const [path, mode] of more) files.set(path, mode);
    const [gone, present]: [Map<Path, null>, Path[]] = [new Map(), []];
    const modes = new Map(this.modes);
    for (const [path, mode] of files) {
      if (mode === null) gone.set(path, null);
      else present.push(path);
      if (mode === null || [0o644, 0o755, LINK].includes(mode)) modes.delete(path);
      else modes.set(path, mode);
    }
    await this.saveModes(modes);
    await setIndexed(this.repository, gone);
    await addToIndex(this.repository, present);
    this.recent.clear();
    await this.rewrite();
  }

  private async saveModes(modes: Map<Path, number>): Promise<void> {
    if (modes.size + this.modes.size > 0) await writeJson(this.modesFile, [...modes]);
  }

  private async rewrite(): Promise<void> {
    await replaceFile(toPath(this.file), { mode: 0o600, bytes: Buffer.from(encode(this)) });
    await this.load();
  }

  private readUpTo(length: number): void {
    const bytes = Buffer.alloc(length - this.loaded.length);
    const descriptor = fs.openSync(this.file, 'r');
    try {
      fs.readSync(descriptor, bytes, { position: this.loaded.length });
    } finally {
      fs.closeSync(descriptor);
    }
    this.loaded.length = length;
    for (const text of bytes.toString().split('\n')) {
      const line = text && unlessFails((): StoredLine => JSON.parse(text));
      if (line) this.apply(line);
    }
  }

  private apply([recent, skipped, oversized, format]: StoredLine): void {
    this.isOutdated ||= format !== FORMAT;
    for (const [path, ...seen] of recent) this.recent.set(path, seen);
    for (const [path, stamp] of skipped) {
      if (stamp === null) this.skipped.delete(path);
      else this.skipped.set(path, stamp);
    }
    for (const path of oversized) this.oversized.add(path);
  }
}
