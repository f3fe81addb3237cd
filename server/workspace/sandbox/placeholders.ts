// A mount needs something to cover. So while commands run, a placeholder stands at each protected path that is absent.
// Most are empty folders, which git does not see.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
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

/** Git reads these if they exist, so they must be files, and say nothing new. */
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

export type Hold = ReturnType<typeof createPlaceholders>;

/** In `ledgers` each server lists those that its commands need, so that no other removes one until that server is gone. */
export function createPlaceholders(ledgers: string, neighbours: Neighbours) {
  /** Removing one takes away the mounts on it, so it stays until its last command has ended. */
  const users = new Map<string, number>();
  const turns = keyedMutex();
  const servers = (): string[] => (existsSync(ledgers) ? readdirSync(ledgers) : []);
  const listedBy = (server: string): string[] => readFileSync(join(ledgers, server), 'utf8').split('\0');

  function record(): void {
    const file = join(ledgers, neighbours.self());
    mkdirSync(ledgers, { recursive: true, mode: 0o700 });
    if (users.size > 0) writeFileSync(file, [...users.keys()].join('\0'));
    else rmSync(file, { force: true });
  }

  /** Clears up after servers that were killed, and gives the placeholders that the living need. */
  async function neededByOthers(): Promise<Set<string>> {
    const others = servers().filter((server) => server !== neighbours.self());
    const dead = others.filter((server) => !neighbours.isAlive(server));
    const theirs = new Set(others.filter((server) => !dead.includes(server)).flatMap(listedBy));
    for (const path of deepestFirst(dead.flatMap(listedBy)))
      if (!theirs.has(path) && !users.has(path)) await remove(path);
    for (const server of dead) rmSync(join(ledgers, server), { force: true });
    return theirs;
  }

  function inTurn<Result>(job: (theirs: Set<string>) => Result | Promise<Result>): Promise<Result> {
    const work = () => neededByOthers().then(job);
    // A frozen server must not stop all commands. If it wakes and removes a placeholder, that ends whichever needs it.
    return turns(() =>
      neighbours
        .alone('placeholders', work)
        .catch((error) => (error instanceof Refusal ? work() : Promise.reject(error))),
    );
  }
  if (servers().length > 0) inTurn(() => {}).catch((error) => log.error(error));

  /** Gives what to mount on in order to freeze `paths`, which of those are placeholders, and `release` for when the command has ended. */
  return (paths: string[]) => inTurn((theirs) => hold(paths, theirs));

  function hold(paths: string[], theirs: Set<string>) {
    const held: string[] = [];
    const links = new Map<string, string>();

    /** The path, made if need be. A file or link in the way is what there is to protect. */
    function reach(path: string, isLast: boolean): string {
      const parent = dirname(path);
      const reached = parent === path ? path : reach(parent, false);
      if (reached !== parent || !entryAt(parent)?.isDirectory()) return reached;
      if (!entryAt(path)) {
        const content = isLast ? FILES.get(basename(path)) : undefined;
        try {
          if (content === undefined) mkdirSync(path);
          else writeFileSync(path, content, { flag: 'wx' });
        } catch {
          // The user may not write there. An owner could change that, so the folder itself is frozen.
          return parent;
        }
        users.set(path, users.get(path) ?? 0);
      }
      const count = users.get(path) ?? (theirs.has(path) ? 0 : undefined);
      if (count === undefined) return path;
      users.set(path, count + 1);
      held.push(path);
      return path;
    }

    const points = [...new Set(paths.map((path) => reach(path, true)))];
    for (const path of points) if (entryAt(path)?.isSymbolicLink()) links.set(path, readlinkSync(path));
    if (held.length > 0) record();

    async function release(): Promise<void> {
      // Nothing can be mounted on a link itself, so one that was replaced is put back.
      for (const [path, target] of links) {
        if (entryAt(path)?.isSymbolicLink() && readlinkSync(path) === target) continue;
        if (entryAt(path)) renameSync(path, `${path}.refused-${Date.now()}`);
        symlinkSync(target, path);
      }
      if (held.length === 0) return;
      await inTurn(async (needed) => {
        for (const path of deepestFirst(held)) {
          users.set(path, (users.get(path) ?? 1) - 1);
          if (users.get(path) === 0 && users.delete(path) && !needed.has(path)) await remove(path);
        }
        record();
      }).catch((error) => log.error(error));
    }
    return {
      points: points.filter((path) => !links.has(path)),
      made: points.filter((path) => users.has(path)),
      release,
    };
  }
}
