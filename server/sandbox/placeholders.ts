// A mount needs something to cover. So while commands run, a placeholder stands at each protected path that is absent.
// Most are empty folders, which git does not see.
import {
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname } from 'node:path';

/** Git reads these if they exist, so they must be files, and say nothing new. */
const FILES = new Map([
  ['commondir', '.\n'],
  ['config.worktree', ''],
]);

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** Leaves alone whatever someone has put there meanwhile. */
function remove(path: string): void {
  try {
    if (!FILES.has(basename(path))) rmdirSync(path);
    else if (readFileSync(path, 'utf8') === FILES.get(basename(path))) rmSync(path);
  } catch {}
}

const deepestFirst = (paths: string[]): string[] => paths.toSorted((a, b) => b.length - a.length);

/** `ledger` is a file that lists them, so that the next server can clear up after one that was killed. */
export function createPlaceholders(ledger: string) {
  /** Removing one takes away the mounts on it, so it stays until its last command has ended. */
  const users = new Map<string, number>();
  const record = () => writeFileSync(ledger, [...users.keys()].join('\0'));
  if (entryAt(ledger)) deepestFirst(readFileSync(ledger, 'utf8').split('\0')).forEach(remove);

  /** Returns what to mount on in order to freeze `paths`, which of those it made, and `release` for when the command has ended. */
  return function hold(paths: string[]) {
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
      const count = users.get(path);
      if (count === undefined) return path;
      users.set(path, count + 1);
      held.push(path);
      return path;
    }

    const points = [...new Set(paths.map((path) => reach(path, true)))];
    for (const path of points) if (entryAt(path)?.isSymbolicLink()) links.set(path, readlinkSync(path));
    if (held.length > 0) record();

    function release(): void {
      // Nothing can be mounted on a link itself, so one that was replaced is put back.
      for (const [path, target] of links) {
        if (entryAt(path)?.isSymbolicLink() && readlinkSync(path) === target) continue;
        if (entryAt(path)) renameSync(path, `${path}.refused-${Date.now()}`);
        symlinkSync(target, path);
      }
      for (const path of deepestFirst(held)) {
        users.set(path, (users.get(path) ?? 1) - 1);
        if (users.get(path) === 0 && users.delete(path)) remove(path);
      }
      if (held.length > 0) record();
    }
    return {
      points: points.filter((path) => !links.has(path)),
      made: points.filter((path) => users.has(path)),
      release,
    };
  };
}
