// Muster obeys approved content. Commands may write a workspace's roles, hooks and the like, as `git checkout` must,
// but what they change takes effect only once a person has seen it. Reach it with `host.use(openApprovedContent)`.
import { join, relative } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { log } from '../../platform/log.ts';
import { isFolder, isInside } from '../files/paths.ts';
import { repositoryOf } from '../git/repository.ts';
import { disk, type Files } from './files.ts';
import { createFolders } from './folders.ts';
import { createGuard } from './guard.ts';
import { noteCommits } from './history.ts';
import { approve } from './judge.ts';
import { openLedger } from './ledger.ts';
import { kindOf, nameIn } from './reach.ts';
import { approveAll, discardAll, type Pending, pendingIn } from './review.ts';
import { idOf } from './versions.ts';

export function openApprovedContent(host: Host) {
  const ledger = openLedger(join(host.dataFolder, 'approved'));
  const folders = createFolders(host, ledger);
  const alone = keyedMutex();
  const { guard, guardHooksOf, guardAround, sweep, reconsider, stop } = createGuard(host, ledger, folders, alone);

  function filesOf(root: string, thorough = false): Files {
    const folder = folders.find(root);
    if (!folder) return disk;
    try {
      folder.settle(thorough);
    } catch (error) {
      // What was last approved still holds.
      log.error(error);
    }
    return folder.files();
  }

  const waitingIn = (workspace: string): Pending[] => folders.guardedAround(workspace).flatMap(pendingIn);

  const decideWith = (decide: typeof approveAll, workspace: string, ids: readonly string[]) =>
    alone(async () => {
      const chosen = waitingIn(workspace).filter(({ id }) => ids.includes(id));
      if (chosen.length < new Set(ids).size)
        throw new Refusal('conflict', 'A file has changed since it was shown, so nothing was done. Look at it again.');
      for (const folder of new Set(chosen.map(({ folder }) => folder)))
        await decide(
          folder,
          chosen.filter((change) => change.folder === folder),
        );
    });

  /** The guarded folders in which this real path counts, each with its name there. */
  const guardsOf = (path: string) =>
    [...ledger.folders().keys()].flatMap((root) => {
      const name = nameIn(root, path);
      return name && kindOf(folders.open(root).record().reach, name) ? [{ folder: folders.open(root), name }] : [];
    });

  return {
    /**
     * What to read a workspace's or the home folder's configuration through. It gives the same object for as long as
     * the approved content is the same. Among very many files, an edit is seen at once only by a `thorough` call.
     */
    filesOf,

    /** The same, for one of the files that a workspace uses: its own, or the user's. */
    filesFor: (file: string, workspace: string): Files =>
      filesOf(isInside(workspace, file) ? workspace : folders.home, true),

    /** The real paths that are guarded around a workspace, each with all that is below it. They need not exist. */
    async guardedPaths(workspace: string): Promise<string[]> {
      const all = await guardAround(workspace);
      for (const folder of all) folder.settle(false);
      return all.flatMap((folder) => [...folder.record().reach.tops.keys()].map((name) => join(folder.root, name)));
    },

    /** Muster follows the home folder's links wherever they lead, but can guard only what is inside it. */
    linkedOutOfHome: (): string[] =>
      folders.destinationsOf(folders.home).filter((path) => !isInside(folders.home, path)),

    /** Guards these files of a workspace from now on, because hooks run them. */
    guardScripts(workspace: string, paths: string[]): void {
      const folder = paths.length > 0 ? folders.open(workspace) : folders.find(workspace);
      if (!folder) return;
      const { scripts: known = [], waiting } = folder.record();
      // A change that waits would be taken for approved if its file left the list and came back.
      const scripts = [
        ...new Set([...(waiting.size > 0 ? known : []), ...paths.map((path) => relative(workspace, path))]),
      ].sort();
      if (`${scripts}` !== `${known}`) folder.update((record) => Object.assign(record, { scripts }));
    },

    guard,
    guardHooksOf,

    /** Call it before the team's commits up to `tips` get a ref in this git directory of the user's, which has their objects. */
    async noteCommits(gitDirectory: string, tips: string[]): Promise<void> {
      for (const root of ledger.folders().keys())
        if (isFolder(root) && repositoryOf(root)?.folders.includes(gitDirectory))
          await noteCommits(folders.open(root), tips);
    },

    /** A person has seen this write to a real path as a diff. That approves it, unless `before` was itself unapproved. */
    wrote(file: string, before: Buffer | undefined, after: Buffer): void {
      for (const { folder, name } of guardsOf(file))
        folder.update((record) => {
          const old = record.approved.get(name);
          if (old?.id === (before && idOf(before)))
            approve(record, folder.contents, {
              name,
              version: folder.contents.keep({ bytes: after, mode: old?.mode ?? 0o644 }),
            });
        });
    },

    /** A person has deleted this real path. */
    removed(path: string): void {
      for (const { folder, name } of guardsOf(path))
        folder.update((record) => {
          for (const inner of record.approved.keys())
            if (isInside(name, inner)) approve(record, folder.contents, { name: inner });
        });
    },

    waitingIn,
    reconsider,
    approve: (workspace: string, ids: readonly string[]): Promise<void> => decideWith(approveAll, workspace, ids),

    /** Resolves with the folder that has copies of the discarded files. */
    async discard(workspace: string, ids: readonly string[]): Promise<string> {
      const keptIn = join(host.dataFolder, 'discarded', new Date().toISOString().replaceAll(':', '-'));
      await decideWith((folder, changes) => discardAll(folder, changes, keptIn), workspace, ids);
      return keptIn;
    },

    async start(): Promise<void> {
      await sweep();
      const busy = ledger.marks().map(({ tree }) => tree);
      for (const root of ledger.folders().keys()) {
        const isNeeded = isFolder(root) || busy.includes(root) || folders.open(root).record().waiting.size > 0;
        if (!isNeeded) ledger.locked(() => ledger.forget(root));
      }
    },

    close(): void {
      stop();
      ledger.close();
    },
  };
}
