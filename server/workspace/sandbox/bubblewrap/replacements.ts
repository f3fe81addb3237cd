// A mount is lost when something outside the sandbox replaces its file, as editors do to save one. It is then made again.

import { closeSync, constants, openSync, readFileSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { program } from '../../../platform/processes/programs.ts';
import { FIRST_DESCRIPTOR, runProgram } from '../../../platform/processes/start.ts';
import { isFolder, tryLstat } from '../../files/paths.ts';
import { identityOf } from '../../files/stamps.ts';
import type { Area } from '../layout.ts';

/** A network volume sends no events for changes that other computers make, so the paths are also polled. */
const RECHECK_MS = 1000;
/** Opens a name without reading it. Node has no constant for it. */
const O_PATH = 0o10000000;

export const identityAt = (path: string): string | undefined => identityOf(tryLstat(path));

/** Reports each path that comes to have another identity than the one given, until `signal` ends the watch. */
export function watchReplacements(
  identities: Map<string, string | undefined>,
  signal: AbortSignal,
  onReplaced: (path: string) => void,
): void {
  function check(path: string): void {
    const identity = identities.has(path) ? identityAt(path) : undefined;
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

/** The first process in the sandbox, which leads the group of the command's. NaN until there is one. */
const firstProcessOf = ({ bubblewrap }: Running): number =>
  Number.parseInt(readFileSync(`/proc/${bubblewrap}/task/${bubblewrap}/children`, 'utf8'), 10);

/** By process group, how many paths it waits to have covered. */
const uncovered = new Map<number, number>();

/** Hides the path from a running command, or makes it read-only. The command is paused meanwhile. Rejects if that fails. */
export async function coverAgain({ path, access }: Area, running: Running): Promise<void> {
  const group = firstProcessOf(running);
  process.kill(-group, 'SIGSTOP');
  uncovered.set(group, (uncovered.get(group) ?? 0) + 1);
  try {
    const hiding = isFolder(path) ? ['--types', 'tmpfs', 'tmpfs'] : ['--bind', '/dev/null'];
    await mountIn(running, 'ro,nodev,nosuid', [...(access === 'hidden' ? hiding : ['--bind', path]), path]);
  } finally {
    const left = (uncovered.get(group) ?? 1) - 1;
    if (left > 0) uncovered.set(group, left);
    else {
      uncovered.delete(group);
      unlessFails(() => process.kill(-group, 'SIGCONT'));
    }
  }
}

/** Makes one of a running sandbox's mounts writable or read-only. */
export const remount = (path: string, isWritable: boolean, running: Running): Promise<void> =>
  mountIn(running, `remount,bind,${isWritable ? 'rw' : 'ro'},nodev,nosuid`, [path, path]);

/**
 * Mounts each link on itself, so that it cannot be moved or removed. Bubblewrap would follow it, so this waits until
 * bubblewrap has made the sandbox, and names the link by a descriptor.
 */
export async function holdLinks(links: readonly string[], running: Running): Promise<void> {
  const nameOf = (pid: number) => unlessFails(() => readFileSync(`/proc/${pid}/comm`, 'utf8'));
  for (const link of links) {
    while (nameOf(firstProcessOf(running)) !== 'bash\n') await sleep(2);
    const descriptor = openSync(`/proc/${firstProcessOf(running)}/root${link}`, O_PATH | constants.O_NOFOLLOW);
    const opened = `self/fd/${FIRST_DESCRIPTOR}`;
    await mountIn(running, 'bind', [opened, opened], [descriptor]).finally(() => closeSync(descriptor));
  }
}

/** A relative path starts at the host's `/proc`. */
async function mountIn(running: Running, options: string, what: string[], descriptors?: number[]): Promise<void> {
  const namespaces = [`--user=/proc/${running.relay}/ns/user`, `--mount=/proc/${firstProcessOf(running)}/ns/mnt`];
  const enter = [...namespaces, '--wd=/proc', '--preserve-credentials'];
  const mount = [program('mount'), '--no-mtab', '--no-canonicalize', '--options', options, ...what];
  // The newer system calls would not follow a descriptor's name.
  const how = { env: { LIBMOUNT_FORCE_MOUNT2: 'always' }, timeoutMs: 5000, descriptors };
  const { exitCode, stderr } = await runProgram(running.nsenter, [...enter, ...mount], how);
  if (exitCode !== 0) throw new Error(stderr.trim());
}
