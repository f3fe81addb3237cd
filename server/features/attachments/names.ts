// The names of a folder's files: completing one, and finding those that a message mentions.
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { FoundFile } from '../../../shared/api/files.ts';
import { bestFiles, searchKey } from '../../../shared/client/file-mentions.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import { requireWorkspace, tryStat } from '../../workspace/files/paths.ts';
import { namesListed, ripgrep } from '../../workspace/files/ripgrep.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { locate, type TeamFolder } from './locate.ts';

/** A listing answers for this many times as long as it took, so that a large folder is not listed all the time. */
const FRESH_FACTOR = 10;
/** After that, a request waits this long for a new one. In a large folder the old one answers meanwhile. */
const PATIENCE_MS = 20;
const KEPT_MS = 30 * 60_000;

interface Listing {
  paths: string[];
  keys: string[];
  freshUntil: number;
}

export function createFileNames(host: Host) {
  const listings = new LRUCache<string, Listing>({
    max: 8,
    ttl: KEPT_MS,
    // It runs once for all who ask meanwhile, and the old listing stays until it ends.
    async fetchMethod(workspace) {
      const start = performance.now();
      const scope = { workspace, signal: new AbortController().signal };
      const paths = namesListed((await ripgrep(['--files'], '.', scope, host.dataFolder)).output);
      const keys = paths.map(searchKey);
      return { paths, keys, freshUntil: start + (performance.now() - start) * FRESH_FACTOR };
    },
    ignoreFetchAbort: true,
  });

  async function listingOf(workspace: string): Promise<Listing> {
    requireWorkspace(workspace);
    const old = listings.peek(workspace, { allowStale: true });
    if (old && performance.now() < old.freshUntil) return old;
    const next = listings.forceFetch(workspace, { forceRefresh: true });
    return old ? Promise.race([next, sleep(PATIENCE_MS, old)]) : next;
  }

  /** The file that `path` leads to, if it is one that may be served. */
  function fileAt(folder: TeamFolder, path: string): Omit<FoundFile, 'mention'> | undefined {
    const place = unlessFails(() => locate(host, folder, path));
    const stats = place && !isSensitive(place.name) && !isSensitive(path) ? tryStat(place.file) : undefined;
    return place && stats?.isFile() ? { path: place.name, version: `${stats.mtimeMs} ${stats.size}` } : undefined;
  }

  return {
    async complete(workspace: string, query: string): Promise<string[]> {
      const { paths, keys } = await listingOf(workspace);
      return bestFiles(query, paths, keys, (path) => !isSensitive(path));
    },

    /** People and models often give only the end of a path. That counts if one file alone ends so. */
    async find(folder: TeamFolder, mentions: string[]): Promise<FoundFile[]> {
      const exact = new Map(mentions.map((mention) => [mention, fileAt(folder, mention)]));
      // A plain word, such as `test`, is too likely to mean something else.
      const partial = mentions.filter((mention) => !exact.get(mention) && /[./]/.test(mention));
      const names = new Set(partial.map((mention) => basename(mention)));
      const { paths = [] } = names.size > 0 ? await listingOf(folder.workspace) : {};
      const alike = paths.filter((path) => names.has(path.slice(path.lastIndexOf('/') + 1)));
      function byEnd(mention: string) {
        const [only, other] = alike.filter((path) => path.endsWith(`/${mention}`));
        return only && !other ? fileAt(folder, only) : undefined;
      }
      return [...exact].flatMap(([mention, file = byEnd(mention)]) => (file ? { mention, ...file } : []));
    },
  };
}
