// The user's reflog is a record of their switches, pulls and resets, and so of the files that git changed for them.
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { type Path, tryStat } from '../../files/paths.ts';
import { runGit } from '../../git/git.ts';
import { repositoryOf } from '../../git/repository.ts';

/** An older lock is left from a crash, or waits for an editor. */
const MAX_LOCK_AGE_MS = 3000;
const POLL_MS = 20;
const MAX_READ_BYTES = 2 ** 16;
/** A commit changes no file, and Muster's own entries carry the team's git commands across. */
const NOT_A_SWITCH = /^commit|(^|\()muster:/;

/** By path, the blobs that git has put there. Undefined stands for a removal. */
export type CheckedOut = Map<Path, (string | undefined)[]>;

export interface Switches {
  writtenAt: number;
  /** The commits that HEAD moved between. */
  moves: [from: string, to: string][];
}

function readEnd(file: string, size: number, length: number): string {
  const bytes = Buffer.alloc(length);
  const descriptor = openSync(file, 'r');
  try {
    return bytes.toString('latin1', 0, readSync(descriptor, bytes, { position: size - length }));
  } finally {
    closeSync(descriptor);
  }
}

export class Reflog {
  private last?: { file: string; ino?: number; size: number };

  constructor(private readonly tree: string) {}

  /** Git writes a switch's files first and its entry last, and holds the index's lock in between. */
  async untilGitIsDone(): Promise<void> {
    const repository = repositoryOf(this.tree);
    if (!repository) return;
    const [lock, began] = [join(repository.folders[0], 'index.lock'), Date.now()];
    const lockedSince = () => tryStat(lock)?.mtimeMs ?? 0;
    const isLocked = (): boolean => Date.now() - Math.min(lockedSince(), began) < MAX_LOCK_AGE_MS;
    if (!isLocked()) return;
    while (isLocked()) await sleep(POLL_MS);
    await sleep(POLL_MS);
  }

  /** The switches since the last call, if there were any. */
  readNew(): Switches | undefined {
    const repository = repositoryOf(this.tree);
    const file = repository ? join(repository.folders[0], 'logs/HEAD') : '';
    const stats = file ? tryStat(file) : undefined;
    const last = this.last;
    this.last = { file, ino: stats?.ino, size: stats?.size ?? 0 };
    if (!stats?.isFile() || last?.file !== file || (last.ino ?? stats.ino) !== stats.ino) return undefined;
    const length = Math.min(stats.size - last.size, MAX_READ_BYTES);
    const text = (length > 0 && unlessFails(() => readEnd(file, stats.size, length))) || '';
    const moves = [...text.matchAll(/^([\da-f]{40,}) ([\da-f]{40,}) [^\t\n]*\t?(.*)/gm)]
      .filter(([, from, to, message = '']) => from !== to && !NOT_A_SWITCH.test(message))
      .map(([, from = '', to = '']): [string, string] => [from, to]);
    return moves.length > 0 ? { writtenAt: stats.mtimeMs, moves } : undefined;
  }

  /** Undefined if git cannot say. */
  async filesOf({ moves }: Switches): Promise<CheckedOut | undefined> {
    const files: CheckedOut = new Map();
    // Each line names a commit and the one to compare it with.
    const input = moves.map(([from, to]) => `${to} ${from}\n`).join('');
    const args = ['-C', this.tree, 'diff-tree', '--stdin', '--no-commit-id', '-r', '-z', '--relative', '--no-renames'];
    const output = await runGit(args, { input }).catch(() => undefined);
    if (!output) return undefined;
    for (const [, blob = '', path = ''] of output.toString('latin1').matchAll(/:\d+ \d+ \w+ (\w+) \w\0([^\0]+)\0/g))
      files.set(path, [...(files.get(path) ?? []), /^0+$/.test(blob) ? undefined : blob]);
    return files;
  }
}
