// A read-only mount needs a mount point, so while commands run, each absent protected path gets a placeholder.
// Most are empty folders, which git does not see.
import {
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Neighbours } from '../../platform/data/neighbours.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { log } from '../../platform/log.ts';
import { namesIn } from '../files/paths.ts';

/** Git reads these if they exist, so they must be files whose content changes nothing. */
const FILES = new Map([
  ['commondir', '.\n'],
  ['config.worktree', ''],
]);

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** Leaves alone whatever someone has put there meanwhile. Removing a recent mount point can take milliseconds. */
async function remove(path: string): Promise<void> {
  try {
    if (!FILES.has(basename(path))) await rmdir(path);
    else if (readFileSync(path, 'utf8') === FILES.get(basename(path))) rmSync(path);
  } catch {}
}

const deepestFirst = (paths: string[]): string[] => paths.toSorted((a, b) => b.length - a.length);

export type HoldPlaceholders = ReturnType<typeof createPlaceholders>;

/** Each server lists the placeholders that it needs in a file in `registry`, so that no other server removes them. */
export function createPlaceholders(registry: string, neighbours: Neighbours) {
  /** How many commands use each placeholder. Removing one would also remove the mounts on it. */
  const useCounts = new Map<string, number>();
  const mutex = keyedMutex();
  const servers = (): string[] => namesIn(registry);
  const listedBy = (server: string): string[] => readFileSync(join(registry, server), 'utf8').split('\0');

  function saveToRegistry(): void {
    const file = join(registry, neighbours.self());
    mkdirSync(registry, { recursive: true, mode: 0o700 });
    if (useCounts.size > 0) writeFileSync(file, [...useCounts.keys()].join('\0'));
    else rmSync(file, { force: true });
  }

  /** Clears up after servers that were killed, and returns the placeholders that other running servers need. */
  async function neededByOthers(): Promise<Set<string>> {
    const others = servers().filter((server) => server !== neighbours.self());
    const dead = others.filter((server) => !neighbours.isAlive(server));
    const theirs = new Set(others.filter((server) => !dead.includes(server)).flatMap(listedBy));
    for (const path of deepestFirst(dead.flatMap(listedBy)))
      if (!theirs.has(path) && !useCounts.has(path)) await remove(path);
    for (const server of dead) rmSync(join(registry, server), { force: true });
    return theirs;
  }

  function withLock<Result>(job: (theirs: Set<string>) => Result | Promise<Result>): Promise<Result> {
    const work = () => neededByOthers().then(job);
    // A frozen server must not stop all commands. If it wakes and removes a placeholder, the commands that use it are ended.
    return mutex(() =>
      neighbours
        .alone('placeholders', work)
        .catch((error) => (error instanceof Refusal ? work() : Promise.reject(error))),
    );
  }
  if (servers().length > 0) withLock(() => {}).catch((error) => log.error(error));

  /** Resolves with the mount points that protect `paths`, those that are placeholders, and a `release` for afterwards. */
  return (paths: string[]) => withLock((theirs) => hold(paths, theirs));

  function hold(paths: string[], theirs: Set<string>) {
    const held: string[] = [];
    const links = new Map<string, string>();

    /** Makes the path if it is absent, and returns its mount point: the path itself, or a file or link on the way to it. */
    function mountPointFor(path: string, isLast: boolean): string {
      const parent = dirname(path);
      const reached = parent === path ? path : mountPointFor(parent, false);
      if (reached !== parent || !entryAt(parent)?.isDirectory()) return reached;
      if (!entryAt(path)) {
        const content = isLast ? FILES.get(basename(path)) : undefined;
        try {
          if (content === undefined) mkdirSync(path);
          else writeFileSync(path, content, { flag: 'wx' });
        } catch {
          // The user may not write there. An owner could change that, so the folder itself is made read-only.
          return parent;
        }
        useCounts.set(path, useCounts.get(path) ?? 0);
      }
      const count = useCounts.get(path) ?? (theirs.has(path) ? 0 : undefined);
      if (count === undefined) return path;
      useCounts.set(path, count + 1);
      held.push(path);
      return path;
    }

    const points = [...new Set(paths.map((path) => mountPointFor(path, true)))];
    for (const path of points) if (entryAt(path)?.isSymbolicLink()) links.set(path, readlinkSync(path));
    if (held.length > 0) saveToRegistry();

    async function release(): Promise<void> {
      // Nothing can be mounted on a link itself, so one that was replaced is put back.
      for (const [path, target] of links) {
        if (entryAt(path)?.isSymbolicLink() && readlinkSync(path) === target) continue;
        if (entryAt(path)) renameSync(path, `${path}.refused-${Date.now()}`);
        symlinkSync(target, path);
      }
      if (held.length === 0) return;
      await withLock(async (needed) => {
        for (const path of deepestFirst(held)) {
          useCounts.set(path, (useCounts.get(path) ?? 1) - 1);
          if (useCounts.get(path) === 0 && useCounts.delete(path) && !needed.has(path)) await remove(path);
        }
        saveToRegistry();
      }).catch((error) => log.error(error));
    }
    return {
      points: points.filter((path) => !links.has(path)),
      made: points.filter((path) => useCounts.has(path)),
      release,
    };
  }
}
