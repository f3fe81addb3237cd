// Runs a command between two looks at the guarded files, so that what it changed is known to be its own.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { neighboursIn } from '../../platform/data/neighbours.ts';
import { log } from '../../platform/log.ts';
import { isInside } from '../files/paths.ts';
import type { Folders } from './folders.ts';
import type { GuardedFolder } from './guarded-folder.ts';
import { consultHistory, noteCommits } from './history.ts';
import { hasLiveHook, hookPaths, openHookFolders, putBackHooks, setHookPaths } from './hooks.ts';
import type { Ledger, Mark } from './ledger.ts';
import { approvePlainSettings } from './new-repository.ts';
import { noteOf } from './review.ts';

/** How often a running command's files are checked. Commands outlive a killed server by less than this. */
const SWEEP_MS = 2500;
/** How often its hooks are. It has as long again to finish with one that it is writing, as with `chmod` or `git add`. */
const HOOK_MS = 150;

/** Approves what waits although no person needs to see it. */
async function approveHarmless(folder: GuardedFolder): Promise<void> {
  await approvePlainSettings(folder);
  await consultHistory(folder);
}

/** `alone` runs one job at a time of those that write to guarded files. */
export function createGuard(
  host: Host,
  ledger: Ledger,
  folders: Folders,
  alone: (job: () => Promise<void>) => Promise<void>,
) {
  const neighbours = neighboursIn(host.dataFolder);
  /** Both hold the names of marks. */
  const running = new Set<string>();
  let abandoned = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  const around = (tree: string): GuardedFolder[] => folders.rootsAround(tree).map((root) => folders.open(root));
  const isBusy = ({ root }: GuardedFolder): boolean => ledger.marks().some(({ tree }) => isInside(tree, root));

  async function check(tree: string, began = Infinity): Promise<GuardedFolder[]> {
    const all = around(tree);
    for (const folder of all) {
      folder.settleSince(began);
      if (folder.record().waiting.size === 0) continue;
      await alone(async () => {
        openHookFolders(folder);
        await approveHarmless(folder);
        await putBackHooks(folder);
      });
    }
    return all;
  }

  /** For when nothing of the command can write any more. If it fails, the mark stays for a sweep. */
  async function finish(mark: Mark, began: number): Promise<GuardedFolder[]> {
    const all = await check(mark.tree, began);
    ledger.unmark(mark);
    for (const folder of all) {
      if (!folder.record().isNewRepository || isBusy(folder)) continue;
      await noteCommits(folder);
      folder.update((record) => {
        record.isNewRepository = false;
      });
    }
    return all;
  }

  /** Checks this server's commands, and finishes those that were already found abandoned the last time. */
  async function sweep(): Promise<void> {
    const due = ledger.marks().filter(({ server }) => server === neighbours.self() || !neighbours.isAlive(server));
    const earlier = abandoned;
    abandoned = new Set(due.map(({ name }) => name).filter((name) => !running.has(name)));
    for (const mark of due) await (earlier.has(mark.name) ? finish(mark, 0) : check(mark.tree)).catch(log.error);
    timer = undefined;
    if (ledger.marks().length > 0) sweepLater();
  }

  function sweepLater(): void {
    timer ??= setTimeout(() => sweep().catch(log.error), SWEEP_MS).unref();
  }

  /** Puts hooks back for as long as the command with this mark runs. */
  async function watchHooks({ name, tree }: Mark): Promise<void> {
    const isStillRunning = () => sleep(HOOK_MS, undefined, { ref: false }).then(() => running.has(name));
    while (await isStillRunning()) if (around(tree).some(hasLiveHook) && (await isStillRunning())) await check(tree);
  }

  /** Guards each folder that a command in `tree` could write to, with the hooks that it has now. */
  async function guardAround(tree: string): Promise<GuardedFolder[]> {
    const all = around(tree);
    for (const folder of all.filter(({ root }) => isInside(tree, root)))
      setHookPaths(folder, await hookPaths(folder.root), () => isBusy(folder));
    return all;
  }

  /** Whatever changed before this is the user's. */
  async function begin(tree: string) {
    const all = await guardAround(tree);
    return ledger.locked(() => {
      for (const folder of all) {
        folder.settle();
        folder.prune();
      }
      const info = ledger.folders().get(tree);
      if (info && !info.commandsSince) ledger.list({ ...info, commandsSince: Date.now() });
      const mark = ledger.mark(neighbours.self(), tree);
      running.add(mark.name);
      return { mark, began: performance.now(), before: all.map((folder) => folder.record()) };
    });
  }

  return {
    guardAround,
    sweep,
    stop: (): void => clearTimeout(timer),

    /** Runs `job`, which lets the team write in `tree` unseen. `note` tells an agent what waits as a result. */
    async guard<Result>(tree: string, job: () => Promise<Result>): Promise<{ result: Result; note?: string }> {
      const { mark, began, before } = await begin(tree);
      sweepLater();
      watchHooks(mark).catch(log.error);
      const end = (): Promise<string | undefined> =>
        finish(mark, began)
          .then((all) =>
            noteOf(
              tree,
              before,
              all.map((folder) => folder.record()),
            ),
          )
          .catch((error) => void log.error(error))
          .finally(() => running.delete(mark.name));
      const result = await job().catch(async (error: unknown) => {
        const note = await end();
        throw note ? new Error(`${messageOf(error)}\n[${note}]`) : error;
      });
      return { result, note: await end() };
    },

    /**
     * For the sandbox, within `guard` and before the command starts. A repository of the user's that lies in the workspace
     * has its own history, so it is guarded apart if git runs something from its working tree.
     */
    async guardHooksOf(top: string): Promise<void> {
      if (ledger.folders().has(top)) return;
      const paths = await hookPaths(top);
      if (!paths.some((path) => isInside(top, path) && !isInside(join(top, '.git'), path))) return;
      setHookPaths(folders.open(top, { isCommandStarting: true }), paths, () => false);
    },

    /** Looks again at what waits in a workspace, since the user may have switched branch or a server may have died. */
    async reconsider(workspace: string): Promise<void> {
      if (ledger.marks().length > 0) sweepLater();
      for (const folder of folders.guardedAround(workspace))
        if (folder.record().waiting.size > 0) await alone(() => approveHarmless(folder));
    },
  };
}
