// pnpm, uv, Bun and conda install a package's files as hard links to a store in the home folder. A write to one would
// change the store and every project that shares it, whatever the sandbox hides. So before a command runs, each such
// file is replaced by a copy of itself. A read-only mount would cost less, but would stop every install and `rm -rf`.
import { statfsSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { inSlices } from '../../platform/time-slices.ts';
import { nameOf, type Path, toPath } from '../files/paths.ts';
import { watchWorkspace } from '../watcher/watcher.ts';
import type { Linked, Settings } from './hard-links-worker.ts';
import { inThreads } from './in-threads.ts';

/** More than this would take minutes and may fill the disk, as in a folder of many projects. */
const MAX_COPIED_BYTES = 4 * 2 ** 30;
/** What an installer writes in a folder of packages. Tools' caches there change without an install. */
const INSTALLED =
  /(?<=^|\/)(?:(node_modules\/|site-packages\/)(?!\.(?:cache|vite|tmp|muster-)|__pycache__)|conda-meta\/)/;

/** The folder of packages that has changed if `path` has, with a closing slash. */
function packagesAround(path: Path): Path | undefined {
  const match = INSTALLED.exec(path);
  return match ? path.slice(0, match.index) + (match[1] ?? '') : undefined;
}

/** Resolves with the files below `folders` that are still hard links. */
async function separate(workspace: string, folders: Path[]): Promise<Path[]> {
  const { file } = await import('./hard-links-worker.ts');
  const run = (task: Settings['task'], paths: Path[]) =>
    inThreads<Linked>(file, { root: toPath(workspace), task } satisfies Settings, paths);
  const pathsOf = (files: Linked[]): Path[] => files.map(({ path }) => path);

  const linked = await run('find', folders);
  const bytes = linked.reduce((sum, { size }) => sum + size, 0);
  const { bavail, bsize } = statfsSync(workspace);
  const hasRoom = bytes <= Math.min(MAX_COPIED_BYTES, (bavail * bsize) / 2);
  return pathsOf(hasRoom ? await run('separate', pathsOf(linked)) : linked);
}

function follow(workspace: string) {
  const subscription = watchWorkspace(workspace);
  const alone = keyedMutex();
  const changed = new Set<Path>();
  /** By folder of packages, the part of it that still has hard links. */
  const shared = new Map<Path, Path>();

  async function update(): Promise<string[]> {
    const { isFirst, paths, tree } = await subscription.take();
    await inSlices(isFirst ? await tree.find(packagesAround) : paths, (path) => {
      const folder = packagesAround(path);
      if (folder) changed.add(folder);
    });
    const left = changed.size > 0 ? await separate(workspace, [...changed]) : [];
    for (const folder of changed) {
      const inside = left.filter((path) => path.startsWith(folder));
      // Tools can then keep their caches beside pnpm's folder.
      const isPnpms = inside.every((path) => path.startsWith(`${folder}.pnpm/`));
      if (inside.length === 0) shared.delete(folder);
      else shared.set(folder, isPnpms ? `${folder}.pnpm/` : folder);
    }
    changed.clear();
    return [...shared.values()].map((folder) => join(workspace, nameOf(folder.slice(0, -1))));
  }
  return { update: () => alone(update), close: subscription.close };
}

/** Returns a function to call before each command. It resolves with the folders that must be read-only instead. */
export function createHardLinkSeparator(): (workspace: string) => Promise<string[]> {
  const workspaces = new LRUCache<string, ReturnType<typeof follow>>({
    max: 32,
    memoMethod: follow,
    dispose: ({ close }) => close(),
  });
  return (workspace) => workspaces.memo(workspace).update();
}
