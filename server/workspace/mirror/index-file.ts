// Reads and changes an index, which is git's list of the files that the next commit will have.

import { randomUUID } from 'node:crypto';
import { closeSync, fchmodSync, futimesSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../platform/system-errors.ts';
import type { Path } from '../files/paths.ts';
import { GITLINK_MODE } from '../git/git-index.ts';
import type { Side } from './side.ts';

/** An editor or another command may have the index locked for a moment. */
const LOCK_WAIT = { tries: 40, ms: 25 };

/** The ids of an empty file, with each of git's two hash functions. */
const EMPTY_BLOB =
  / (e69de29bb2d1d6434b8b29ae775ad8c2e48c5391|473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813) /;
const INTENT_TO_ADD = 1 << 29;

export interface IndexFile {
  stamp: string;
  bytes: Buffer;
  mode: number;
  /** Git reads a file again if it is as new as the index, so a copy of an index must keep its time. */
  time: Date;
}

/** One path's lines from `ls-files --stage`, each a mode, an id and a stage. A conflict has several. */
export interface Staged {
  lines: string[];
  skipsWorktree: boolean;
  isAssumedUnchanged: boolean;
  /** Set by `git add -N`, which stages no content. Only `listWithIntents` tells of it. */
  isIntentToAdd: boolean;
}
export type Entries = Map<Path, Staged>;

export interface Change {
  path: Path;
  from?: Staged;
  to?: Staged;
}

export const isGitlink = (staged?: Staged): boolean =>
  staged?.lines.some((line) => line.startsWith(GITLINK_MODE)) === true;
export const contentOf = (staged?: Staged): string => staged?.lines.join() ?? '';

export function readIndex(side: Side): IndexFile | undefined {
  const [stamp, stats, entry] = [side.stamp('index'), side.stat('index'), side.read('index')];
  return stats?.isFile() && entry ? { stamp, ...entry, time: stats.mtime } : undefined;
}

/** Gives `use` the name of a scratch file that holds `bytes`, or of none if there are none. */
export async function withDraft<Result>(
  scratch: string,
  bytes: Buffer | undefined,
  use: (index: string) => Promise<Result>,
): Promise<Result> {
  const name = `draft-${randomUUID()}`;
  try {
    if (bytes) await writeFile(join(scratch, name), bytes);
    return await use(name);
  } finally {
    await rm(join(scratch, name), { force: true });
  }
}

export const listIndex = (side: Side, index?: string): Promise<string> =>
  side.git(['ls-files', '--stage', '-v', '-z'], { index });

const pathOf = (record: string): Path => record.slice(record.indexOf('\t') + 1);

/** Git lists an intent to add as if an empty file were staged. This listing gives it the tag `N`. */
export function listWithIntents(side: Side, scratch: string, bytes: Buffer): Promise<string> {
  return withDraft(scratch, bytes, async (index) => {
    const listing = await listIndex(side, index);
    // Version 2 of the format, which is the usual one, has no room for the flag.
    if (bytes.readUInt32BE(4) === 2 || !EMPTY_BLOB.test(listing)) return listing;
    const details = await side.git(['ls-files', '--debug', '-z'], { index });
    const flags = [...details.matchAll(/([^\0]+)\0[^\0]*?flags: (\w+)\n/g)];
    const intents = new Set(flags.flatMap(([, path, hex]) => (Number(`0x${hex}`) & INTENT_TO_ADD ? [path] : [])));
    return listing.replace(/[^\0]+/g, (record) => (intents.has(pathOf(record)) ? `N${record.slice(1)}` : record));
  });
}

/** An index may have a million entries, so only those that are `wanted` are parsed. */
export function parseEntries(listing: string, wanted: (path: Path) => boolean = () => true): Entries {
  const entries: Entries = new Map();
  for (const record of listing.split('\0')) {
    const [tag, path] = [record.charAt(0), pathOf(record)];
    if (!record || !wanted(path)) continue;
    const lines = [...(entries.get(path)?.lines ?? []), record.slice(2, record.indexOf('\t'))];
    entries.set(path, {
      lines,
      skipsWorktree: tag === 'S' || tag === 's',
      isAssumedUnchanged: tag >= 'a',
      isIntentToAdd: tag === 'N',
    });
  }
  return entries;
}

/** The paths whose entries differ in any way. Both listings are in the order of their paths. */
export function differingPaths(before: string, after: string): Set<Path> {
  const [old, now] = [before.split('\0').slice(0, -1), after.split('\0').slice(0, -1)];
  const paths = new Set<Path>();
  while (old.length > 0 || now.length > 0) {
    const [one = '', other = ''] = [old.at(-1), now.at(-1)];
    if (one === other) {
      old.pop();
      now.pop();
    } else paths.add(pathOf((pathOf(one) > pathOf(other) || !other ? old : now).pop() as string));
  }
  return paths;
}

/** An option of `git update-index`, or `--intent-to-add`, and the paths or lines that it is given. */
export type Edit = [option: string, records: readonly string[]];

async function commandFor(side: Side, option: string): Promise<string[]> {
  if (option === '--index-info') return ['update-index', '-z', option];
  if (option !== '--intent-to-add') return ['update-index', '-z', option, '--stdin'];
  // `git add -N` needs the files. A reset to the empty tree does the same without them.
  const [emptyTree = ''] = await side.lines(['hash-object', '-t', 'tree', '--stdin']);
  return ['--literal-pathspecs', 'reset', '-q', option, '--pathspec-from-file=-', '--pathspec-file-nul', emptyTree];
}

/** The index with those edits. Git checks each path, so none can lead into `.git` or out of the tree. */
export function editIndex(side: Side, scratch: string, bytes: Buffer | undefined, edits: Edit[]): Promise<Buffer> {
  return withDraft(scratch, bytes, async (index) => {
    for (const [option, records] of edits.filter(([, some]) => some.length > 0)) {
      const input = records.map((record) => `${record}\0`).join('');
      await side.git(['-c', 'core.splitIndex=false', ...(await commandFor(side, option))], { index, input });
    }
    return readFile(join(scratch, index));
  });
}

/**
 * Replaces the index under git's own lock, if it still has the stamp `expected`. Returns the new stamp if it did.
 * Nothing is awaited while the lock is held, so a crash is no likelier to leave it than a crash of git is.
 */
export async function replaceIndex(
  side: Side,
  expected: string,
  next: Omit<IndexFile, 'stamp'>,
): Promise<string | undefined> {
  function replace(file: Buffer): string | undefined {
    const lock = Buffer.concat([file, Buffer.from('.lock')]);
    const descriptor = openSync(lock, 'wx');
    let isReplaced = false;
    try {
      if (side.stamp('index') !== expected) return undefined;
      writeFileSync(descriptor, next.bytes);
      fchmodSync(descriptor, next.mode);
      futimesSync(descriptor, next.time, next.time);
      renameSync(lock, file);
      isReplaced = true;
      return side.stamp('index');
    } finally {
      closeSync(descriptor);
      if (!isReplaced) rmSync(lock);
    }
  }

  for (let tries = 1; ; tries++) {
    try {
      return await side.hold('index', replace);
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      if (tries === LOCK_WAIT.tries) throw new Error('another git has locked the index (index.lock)');
      await sleep(LOCK_WAIT.ms);
    }
  }
}
