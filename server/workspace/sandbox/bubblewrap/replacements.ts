// A mount is lost when something outside the sandbox replaces its file, as editors do to save one. It is then made again.
import { readFileSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { program } from '../../../platform/processes/programs.ts';
import { runProgram } from '../../../platform/processes/start.ts';
import { isFolder, tryLstat } from '../../files/paths.ts';
import type { Area } from '../layout.ts';

/** A network volume sends no events for changes that other computers make, so the paths are also polled. */
const RECHECK_MS = 1000;

/** Tells a file or folder from one that takes its name. */
export function identityOf(path: string): string | undefined {
  const stats = tryLstat(path);
  return stats && `${stats.ino} ${stats.birthtimeMs}`;
}

/** Reports each path that comes to have another identity than the one given, until `signal` ends the watch. */
export function watchReplacements(
  identities: Map<string, string | undefined>,
  signal: AbortSignal,
  onReplaced: (path: string) => void,
): void {
  function check(path: string): void {
    const identity = identities.has(path) ? identityOf(path) : undefined;
    if (!identity || identity === identities.get(path)) return;
    identities.set(path, identity);
    onReplaced(path);
  }
  const paths = [...identities.keys()];
  const recheck = setInterval(() => paths.forEach(check), RECHECK_MS);
  signal.addEventListener('abort', () => clearInterval(recheck));
  for (const folder of new Set(paths.map((path) => dirname(path))))
    unlessFails(() => watch(folder, { signal }, (_, name) => check(join(folder, name ?? ''))).on('error', () => {}));
}

/** The process ids of a sandbox's bubblewrap, and of the relay, whose user namespace may mount in it. */
interface Running {
  nsenter: string;
  bubblewrap: number;
  relay: number;
}

/** Hides the path from a running command, or makes it read-only. Rejects if that fails. */
export function coverAgain({ path, access }: Area, running: Running): Promise<void> {
  const hiding = isFolder(path) ? ['--types', 'tmpfs', 'tmpfs'] : ['--bind', '/dev/null'];
  return mountIn(running, 'ro', [...(access === 'hidden' ? hiding : ['--bind', path]), path]);
}

/** Makes one of a running sandbox's mounts writable or read-only. */
export const remount = (path: string, isWritable: boolean, running: Running): Promise<void> =>
  mountIn(running, `remount,bind,${isWritable ? 'rw' : 'ro'}`, [path, path]);

async function mountIn({ nsenter, bubblewrap, relay }: Running, options: string, what: string[]): Promise<void> {
  const [inside] = readFileSync(`/proc/${bubblewrap}/task/${bubblewrap}/children`, 'utf8').split(' ');
  const enter = [`--user=/proc/${relay}/ns/user`, `--mount=/proc/${inside}/ns/mnt`, '--preserve-credentials'];
  const mount = [program('mount'), '--no-mtab', '--no-canonicalize', '--options', `${options},nodev,nosuid`, ...what];
  const { exitCode, stderr } = await runProgram(nsenter, [...enter, ...mount], { env: {}, timeoutMs: 5000 });
  if (exitCode !== 0) throw new Error(stderr.trim());
}
