// A mount is lost when something outside the sandbox replaces its file, as editors and git do to save one.
import { lstatSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';

/** A network volume sends no events for changes that other computers make, so the paths are also polled. */
const RECHECK_MS = 1000;

function identityOf(path: string): string | undefined {
  const stats = unlessFails(() => lstatSync(path));
  return stats && `${stats.ino} ${stats.birthtimeMs}`;
}

/** Reports each of `paths` that is replaced or removed, until `signal` ends the watch. */
export function watchReplacements(paths: string[], signal: AbortSignal, onReplaced: (path: string) => void): void {
  const identities = new Map(paths.map((path) => [path, identityOf(path)]));
  function check(path: string): void {
    if (identities.has(path) && identities.get(path) !== identityOf(path)) onReplaced(path);
  }
  const recheck = setInterval(() => paths.forEach(check), RECHECK_MS);
  signal.addEventListener('abort', () => clearInterval(recheck));
  for (const folder of new Set(paths.map((path) => dirname(path))))
    watch(folder, { signal }, (_, name) => check(join(folder, name ?? ''))).on('error', () => onReplaced(folder));
}
