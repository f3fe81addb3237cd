// A mount comes off when something outside the sandbox replaces its file, as editors and git do to save one.
import { type FSWatcher, lstatSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';

/** A shared volume tells nobody of what another computer does to it. */
const RECHECK_MS = 1000;

function identityOf(path: string): string | undefined {
  try {
    const { ino, birthtimeMs } = lstatSync(path);
    return `${ino} ${birthtimeMs}`;
  } catch {
    return undefined;
  }
}

/** Reports each of `paths` that is replaced or removed, until `signal` ends the watch. */
export function watchReplacements(paths: string[], signal: AbortSignal, onReplaced: (path: string) => void): void {
  const identities = new Map(paths.map((path) => [path, identityOf(path)]));
  const watchers: FSWatcher[] = [];
  function check(path: string): void {
    if (identities.has(path) && identities.get(path) !== identityOf(path)) onReplaced(path);
  }
  const recheck = setInterval(() => paths.forEach(check), RECHECK_MS);
  signal.addEventListener('abort', () => {
    clearInterval(recheck);
    for (const watcher of watchers) watcher.close();
  });
  for (const folder of new Set(paths.map((path) => dirname(path)))) {
    const watcher = watch(folder, (_, name) => check(join(folder, name ?? '')));
    watchers.push(watcher.on('error', () => onReplaced(folder)));
  }
}
