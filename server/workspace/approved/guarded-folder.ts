// Keeps the record of one folder in step with the disk.
import { join } from 'node:path';
import { writePrivately } from '../../platform/data/write-privately.ts';
import { isInside } from '../files/paths.ts';
import { ownStampOf, type Stamp, stampOf } from '../files/stamps.ts';
import { repositoriesAbove } from '../git/git-paths.ts';
import { approvedFiles, type Files } from './files.ts';
import { type Exposure, judge } from './judge.ts';
import type { Ledger } from './ledger.ts';
import { kindOf } from './reach.ts';
import { type FolderRecord, newRecord, readRecord, recordText } from './record.ts';
import { type Scan, scan } from './scan.ts';
import { repositorySources, SOURCES, sourcesOf } from './sources.ts';
import { contentsIn, type Version } from './versions.ts';

/** A quick look checks the folders, the hooks, and up to this many files. More files are checked once in `STALE_MS`. */
const FEW_FILES = 100;
const STALE_MS = 2000;

/** Says whether a file may be a command's, or nothing to leave that to the marks. */
type Overrule = (...file: Parameters<Exposure>) => boolean | undefined;

export type GuardedFolder = ReturnType<typeof guardFolder>;

export function guardFolder(root: string, ledger: Ledger, dataFolder: string) {
  const file = join(ledger.placeOf(root), 'record.json');
  const contents = contentsIn(join(ledger.placeOf(root), 'contents'));
  let stored: { stamp: Stamp; record: FolderRecord; text: string } | undefined;
  /** The scan that the record with this text agrees with. */
  let last: { scan: Scan; text: string; hooks: Scan['found'] } | undefined;
  let view: { key: string; files: Files } | undefined;
  let viewed: FolderRecord | undefined;
  let filesSeenAt = 0;
  let hasLeftovers = false;

  /** Never changed in place. */
  function record(): FolderRecord {
    const stamp = stampOf(file);
    if (stored?.stamp !== stamp) {
      const read = stamp === 'missing' ? newRecord(root) : { ...readRecord(file), root };
      stored = { stamp, record: read, text: stamp === 'missing' ? '' : recordText(read) };
    }
    return stored.record;
  }

  /** `since`: a file that was read after this moment counts as changed. */
  function isCurrent(thorough: boolean, since = Infinity): boolean {
    const { repositoryStamp } = record();
    if (!last || last.text !== stored?.text || repositoryStamp !== repositoriesAbove(root)) return false;
    const { folders, found } = last.scan;
    for (const [path, stamp] of folders) if (ownStampOf(path) !== stamp) return false;
    const isQuick = !thorough && found.size > FEW_FILES && performance.now() - filesSeenAt < STALE_MS;
    if (!isQuick) filesSeenAt = performance.now();
    for (const [name, { stamp, readAt }] of isQuick ? last.hooks : found)
      if (readAt > since || ownStampOf(`${root}/${name}`) !== stamp) return false;
    return true;
  }

  /** Deletes the contents that the record no longer names. While a command runs, its checks may still be reading them. */
  function prune(): void {
    if (!hasLeftovers || ledger.marks().some(({ tree }) => isInside(tree, root) || isInside(root, tree))) return;
    const { approved, waiting } = record();
    contents.keepOnly([...approved.values(), ...[...waiting.values()].map(({ version }) => version)]);
    hasLeftovers = false;
  }

  /** Lets `change` edit the record, and then judges the disk against it. A file that a mark covers may be a command's. */
  function update(change?: (next: FolderRecord) => void, overrule: Overrule = () => undefined): void {
    ledger.locked(() => {
      const next = structuredClone(record());
      change?.(next);
      const trees = ledger.marks().map(({ tree }) => tree);
      const isExposed: Exposure = (name, kind) =>
        overrule(name, kind) ?? trees.some((tree) => isInside(tree, join(root, name)));

      const repositoryStamp = repositoriesAbove(root);
      if (repositoryStamp !== next.repositoryStamp) next.isNewRepository = isExposed('.git', 'program');
      next.repositoryStamp = repositoryStamp;

      const sources = [
        ...sourcesOf('hook', next.hookPaths),
        ...SOURCES,
        ...sourcesOf('muster', next.scripts ?? []),
        ...repositorySources(next),
      ];
      // Another process may have cleared out the contents that this one last read.
      const known = last?.text === stored?.text ? last?.scan.found : undefined;
      const now = scan(next, { sources, contents, dataFolder, known });
      judge(next, now, contents, isExposed);

      const text = recordText(next);
      if (text !== stored?.text) {
        writePrivately(file, text);
        hasLeftovers = true;
      }
      prune();
      last = { scan: now, text, hooks: new Map([...now.found].filter(([name]) => kindOf(now.reach, name) === 'hook')) };
    });
  }

  return {
    root,
    contents,
    record,
    update,
    /** Only while the ledger is locked. */
    prune,

    /** As of the last look. */
    onDisk: (name: string): Version | undefined => last?.scan.found.get(name)?.version,

    /** Judges what has changed. With nothing changed, it costs a `stat` for each guarded path. */
    settle(thorough = true): void {
      if (!isCurrent(thorough)) update();
    },

    /** The same, for the end of a command. Its last writes to a file that it mapped into memory leave no stamp. */
    settleSince(began: number): void {
      if (isCurrent(true, began)) return;
      for (const [name, { readAt }] of last?.scan.found ?? []) if (readAt > began) last?.scan.found.delete(name);
      update();
    },

    /** The same object for as long as the approved content is the same. */
    files(): Files {
      const now = record();
      if (!view || viewed !== now) {
        const key = recordText({ ...newRecord(root), approved: now.approved, reach: now.reach });
        if (view?.key !== key) view = { key, files: approvedFiles(now, contents) };
        viewed = now;
      }
      return view.files;
    },
  };
}
