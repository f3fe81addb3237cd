// Every command needs to know where the key files and repositories are. The workspace's watcher keeps that current.
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { inSlices } from '../../platform/time-slices.ts';
import { unlessAborted } from '../../platform/unless-aborted.ts';
import { nameOf, type Path } from '../files/paths.ts';
import { isSensitive } from '../files/sensitive.ts';
import { type FolderTree, PACKAGE_FOLDERS } from '../watcher/folder-tree.ts';
import type { Kind } from '../watcher/listing.ts';
import { watchWorkspace } from '../watcher/watcher.ts';

/** Packages bring certificates and test keys that they need, and that are nobody's secret. */
const SKIPPED = new RegExp(`(^|/)(\\.git/|(${PACKAGE_FOLDERS.join('|')})(/|$))`);

/** Absolute paths. */
export interface WalkResult {
  /** The files and the links whose names say that they hold credentials. */
  files: string[];
  links: string[];
  /** Whatever is named `.git`. */
  gits: string[];
  /** Folders that their owner may not search. A command could open one with chmod. */
  closed: string[];
}

function listFor(tree: FolderTree, path: Path, kind: Kind | undefined): keyof WalkResult | undefined {
  if (path === '.git' || path.endsWith('/.git')) return kind && 'gits';
  if (kind === 'folder') return tree.isClosed(path) ? 'closed' : undefined;
  if (!kind || kind === 'other' || !isSensitive(path)) return undefined;
  return kind === 'file' ? 'files' : 'links';
}

function createSearch(top: string) {
  const subscription = watchWorkspace(top);
  const found = new Map<Path, keyof WalkResult>();
  const alone = keyedMutex();

  async function update(): Promise<WalkResult> {
    const { isFirst, paths, tree } = await subscription.take();
    if (isFirst) found.clear();
    const suspects = isFirst ? await tree.find((path, kind) => listFor(tree, path, kind)) : paths;
    await inSlices(['', ...suspects], (path) => {
      const list = listFor(tree, path, path ? tree.kindOf(path) : 'folder');
      if (list && !SKIPPED.test(path)) found.set(path, list);
      else found.delete(path);
    });
    const result: WalkResult = { files: [], links: [], gits: [], closed: [] };
    for (const [path, list] of found) result[list].push(join(top, nameOf(path)));
    return result;
  }
  return { update: () => alone(update), close: subscription.close };
}

const searches = new LRUCache<string, ReturnType<typeof createSearch>>({
  max: 32,
  memoMethod: createSearch,
  dispose: (search) => search.close(),
});

export const walk = (top: string, signal: AbortSignal): Promise<WalkResult> =>
  unlessAborted(searches.memo(top).update(), signal);
