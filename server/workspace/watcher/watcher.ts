// One watcher for each workspace says what has changed in it, at a cost that does not depend on its size.
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import type { Path } from '../files/paths.ts';
import { FolderTree } from './folder-tree.ts';
import { eventsDelivered, overflowCount } from './inotify.ts';

/** A workspace that nobody has asked about for this long gives back its watches and its memory. */
export const IDLE_MS = 30 * 60_000;

/** Paths are relative to the workspace. Of `.git` and folders of packages, only the first level is covered. */
interface Changes {
  /** There is nothing to compare with, so `paths` is empty. Start from `tree.find`. */
  isFirst: boolean;
  /** What was added, removed or written since the subscriber last asked. A folder comes with all that it holds. */
  paths: Set<Path>;
  /** When each path that an event named had its latest. */
  times: Map<Path, number>;
  /**
   * If false, events were lost or this system has none. `paths` then has every name that was added or removed, but may
   * lack files that were rewritten. Even if true, it lacks a write through `mmap` or through another hard link.
   */
  isComplete: boolean;
  /** What the workspace holds now. */
  tree: FolderTree;
}

export interface Subscription {
  /** Covers every change that was made before this call. */
  take(): Promise<Changes>;
  close(): void;
}

/** What each subscriber has yet to be told. One that has never asked is not here. */
type Backlogs = Map<Subscription, Pick<Changes, 'paths' | 'times' | 'isComplete'>>;

class Watcher {
  readonly backlogs: Backlogs = new Map();
  readonly tree: FolderTree;
  readonly alone = keyedMutex();
  private readonly idle: NodeJS.Timeout;
  /** The count of overflows when the tree was last known to be right. */
  private overflows? = overflowCount();

  constructor(top: string) {
    this.tree = new FolderTree(top, (path) => {
      for (const { paths } of this.backlogs.values()) paths.add(path);
    });
    this.idle = setTimeout(() => {
      watchers.delete(top);
      this.tree.unwatch();
      this.backlogs.clear();
    }, IDLE_MS).unref();
  }

  async update(): Promise<void> {
    this.idle.refresh();
    await eventsDelivered();
    const overflows = overflowCount();
    const isInDoubt = !this.tree.isWatched || overflows !== this.overflows;
    // If this update fails, the next is in doubt.
    this.overflows = undefined;
    if (isInDoubt) {
      for (const backlog of this.backlogs.values()) backlog.isComplete = false;
      await this.tree.findStaleFolders();
    }
    for (const [path, time] of await this.tree.update())
      for (const { times } of this.backlogs.values()) times.set(path, time);
    this.overflows = overflows;
  }
}

const watchers = new Map<string, Watcher>();

/** Follows the changes below the folder `top`. Watching begins with the first `take`, which reads every folder. */
export function watchWorkspace(top: string): Subscription {
  const subscription: Subscription = {
    take() {
      const watcher = watchers.get(top) ?? new Watcher(top);
      watchers.set(top, watcher);
      return watcher.alone(async () => {
        await watcher.update();
        const backlog = watcher.backlogs.get(subscription);
        watcher.backlogs.set(subscription, { paths: new Set(), times: new Map(), isComplete: true });
        return {
          isFirst: !backlog,
          paths: new Set(),
          times: new Map(),
          isComplete: false,
          ...backlog,
          tree: watcher.tree,
        };
      });
    },
    close: () => void watchers.get(top)?.backlogs.delete(subscription),
  };
  return subscription;
}
