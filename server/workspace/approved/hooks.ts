// Git runs a hook from the working tree as it finds it, so there Muster must put the approved content back on disk.
import { log } from '../../platform/log.ts';
import { gitPaths } from '../git/git-paths.ts';
import type { GuardedFolder } from './guarded-folder.ts';
import { isUnapproved } from './judge.ts';
import { openWay, put } from './put.ts';
import { kindOf } from './reach.ts';
import type { Waiting } from './record.ts';
import { idOf, isSame } from './versions.ts';

/** An included file counts as a hook, since a setting can name a program. */
export async function hookPaths(root: string): Promise<string[]> {
  const { hooks, configuration } = await gitPaths(root);
  return [...hooks, ...configuration];
}

/** Guards these places as hooks from now on. What is in a new one already is taken as the user's. */
export function setHookPaths(folder: GuardedFolder, paths: string[], isCommandRunning: () => boolean): void {
  const { hookPaths: known, reach } = folder.record();
  if (paths.length === known.length && paths.every((path) => known.includes(path))) return;
  // A running command may be why a place has left the list.
  const kept = isCommandRunning() ? known : [];
  if (kept.length > 0 && paths.every((path) => kept.includes(path))) return;
  folder.update(
    (record) => Object.assign(record, { hookPaths: [...new Set([...kept, ...paths])] }),
    (name, kind) => (kind === 'hook' && kindOf(reach, name) !== 'hook' ? false : undefined),
  );
}

/** The hooks that a command changed, and that are on disk as it left them. */
function liveHooks(folder: GuardedFolder): [string, Waiting][] {
  const { waiting, reach, approved } = folder.record();
  return [...waiting].filter(
    ([name, { origin }]) =>
      origin === 'command' && kindOf(reach, name) === 'hook' && !isSame(folder.onDisk(name), approved.get(name)),
  );
}

const EMPTY = idOf('');
/** A deleted or empty hook runs nothing, and may be part of a switch or a write that is still under way. */
const canRun = ([, { version }]: [string, Waiting]): boolean => version !== undefined && version.id !== EMPTY;

/** Whether git could now run something that a command wrote. It looks at the disk only if the folder has hooks. */
export function hasLiveHook(folder: GuardedFolder): boolean {
  if (![...folder.record().reach.tops.values()].includes('hook')) return false;
  folder.settle(false);
  return liveHooks(folder).some(canRun);
}

/** Git can run a hook in a folder that its owner may not list, so such a folder is opened to be looked into. */
export function openHookFolders(folder: GuardedFolder): void {
  const closed = liveHooks(folder).filter(([, { version }]) => version?.fault);
  for (const [name] of closed) openWay(folder.root, name);
  if (closed.length > 0) folder.update();
}

/** Call it once the history has been consulted. It is safe to repeat after a crash. */
export async function putBackHooks(folder: GuardedFolder): Promise<void> {
  const hooks = liveHooks(folder).filter(
    ([name, { version }]) => !version || isUnapproved(folder.record(), folder.contents, { name, version }),
  );
  if (!hooks.some(canRun)) return;
  folder.update(({ waiting }) => {
    for (const [name, held] of hooks) waiting.set(name, { ...held, putBackAt: Date.now() });
  });
  const { approved } = folder.record();
  const faults = await put(
    folder,
    hooks.map(([name]) => [name, approved.get(name)?.fault ? undefined : approved.get(name)]),
  );
  for (const fault of faults) log.error(new Error(`A hook in ${folder.root} was not put back. ${fault}`));
  folder.update();
}
