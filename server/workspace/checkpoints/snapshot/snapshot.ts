// A snapshot finds what has changed in a workspace since the one before. It looks only where the watcher points,
// and has git look at every file when the watcher is in doubt.
import { inSlices } from '../../../platform/time-slices.ts';
import { modeOf } from '../../files/entries.ts';
import type { Path } from '../../files/paths.ts';
import { git, type Repository } from '../../git/git.ts';
import type { FolderTree } from '../../watcher/folder-tree.ts';
import { IDLE_MS, type Subscription, watchWorkspace } from '../../watcher/watcher.ts';
import { borrow } from './borrow.ts';
import { Comparison, type Found } from './compare.ts';
import { IgnoreRules, isIgnoreFile } from './ignore-rules.ts';
import type { SizeLimits } from './size-limits.ts';
import { SnapshotState } from './state.ts';
import { trackedThoughIgnored } from './tracked.ts';

const NEW_BETWEEN_COMMANDS: SizeLimits = { files: 1_000_000, bytes: 2 * 2 ** 30 };
const NEW_DURING_COMMANDS: SizeLimits = { files: 5000, bytes: 128 * 2 ** 20 };
/** Past these counts, files go into git's index: it stores many more quickly, and scans them more quickly. */
const MAX_READ_SINGLY = 200;
const MAX_RECENT = 5000;
const MAX_SKIPPED_CHECKED = 2000;
/** Muster's own temporary files, and the entries by which earlier releases looked into nested repositories. */
const OWN_FILE = /(^|\/)\.muster-(opener|[^/]*\.tmp)$/;

export interface Findings {
  changes: Found[];
  /** Changes that had no event, so they may be older than the snapshot before. */
  late: Found[];
  /** What has changed but is not stored. */
  lost: Path[];
}

interface Options {
  /** Paths that wait for a later snapshot. */
  postponed: ReadonlySet<Path>;
  areCommandsRunning: boolean;
  /** Gets the findings before the snapshot is saved, so that a crash loses none. */
  note(findings: Findings): Promise<void>;
}

const nothingToDo = () => ({
  /** What the watcher has reported. */
  events: new Set<Path>(),
  eventTimes: new Map<Path, number>(),
  /** What an audit found possibly changed. */
  audited: new Set<Path>(),
  /** What is to be kept though it is ignored. */
  tracked: new Set<Path>(),
  /** Whether to look for files that the snapshot lacks. */
  allNames: false,
  /** Whether to look at every file that it has. */
  allFiles: false,
});

/** Every method but `audit` needs the directory's lock. */
export class Snapshots {
  private state: SnapshotState;
  private readonly idle: NodeJS.Timeout;
  private readonly subscription: Subscription;
  private tree?: FolderTree;
  private rules?: IgnoreRules;
  private readonly indexStamps = new Map<Path, string>();
  /** The repositories in the workspace, by their folders. */
  private readonly repositories = new Set<Path>(['']);
  /** What the next snapshot has to look at. It is cleared only by one that succeeds. */
  private todo = nothingToDo();

  constructor(
    private readonly repository: Repository,
    /** The data folder with a closing slash, if it is inside the workspace. */
    private readonly hidden?: Path,
  ) {
    this.state = new SnapshotState(repository);
    this.subscription = watchWorkspace(repository.tree);
    this.idle = setTimeout(() => {
      this.state = new SnapshotState(repository);
      this.tree = this.rules = undefined;
    }, IDLE_MS).unref();
  }

  get oversized(): ReadonlySet<Path> {
    return this.state.oversized;
  }

  async loadState(): Promise<SnapshotState> {
    this.idle.refresh();
    if (await this.state.load()) {
      this.rules = undefined;
      this.indexStamps.clear();
      this.todo.allNames = this.todo.allFiles = true;
    }
    return this.state;
  }

  async take({ postponed, areCommandsRunning, note }: Options): Promise<void> {
    const state = await this.loadState();
    const tree = await this.readEvents();
    const isFirst = !state.exists || (state.isOutdated && !areCommandsRunning);
    if (isFirst) await this.begin();
    this.rules ??= new IgnoreRules(this.repository.tree, tree, state.oversized);

    const paths = await this.suspects(tree, this.rules, isFirst);
    const todo = this.todo;
    const comparison = new Comparison(this.repository, state, this.rules);
    await inSlices(paths, (path) => {
      if (postponed.has(path) || this.isExcluded(path)) return;
      comparison.consider(path, { hadEvent: todo.events.has(path), isTracked: todo.tracked.has(path) });
    });
    const isObserved = areCommandsRunning && !isFirst;
    comparison.applyLimits(isObserved ? NEW_DURING_COMMANDS : NEW_BETWEEN_COMMANDS);
    const isLate = (path: Path): boolean => todo.audited.has(path) && !todo.events.has(path);
    const { candidates } = comparison;
    const isBulk = candidates.size > MAX_READ_SINGLY || state.recent.size > MAX_RECENT;
    if (isBulk && !isObserved && ![...candidates.keys()].some(isLate)) {
      const gone = [...comparison.recent.keys()].map((path) => [path, null] as const);
      const modes = [...candidates].map(([path, stats]) => [path, stats && modeOf(stats)] as const);
      await state.flushToIndex(new Map([...gone, ...modes]));
    } else {
      const found = await comparison.findChanges(todo.eventTimes);
      const [changes, late] = [found.filter(({ path }) => !isLate(path)), found.filter(({ path }) => isLate(path))];
      if (!isFirst) await note({ changes, late, lost: [...comparison.lost] });
    }
    if (isFirst || !comparison.isEmpty) await state.save(comparison);
    if (comparison.oversized.size > 0) this.rules = undefined;
    this.todo = { ...nothingToDo(), events: new Set([...postponed].filter((path) => paths.has(path))) };
  }

  /**
   * Looks at every file for what had no event, such as a write through `mmap`. That is slow, so it is done beside the
   * commands. It resolves with a function that hands the result to the next snapshot, and needs the lock.
   */
  async audit(): Promise<() => void> {
    const isWatched = this.tree?.isWatched;
    if (isWatched) await this.tree?.findStaleFolders();
    const paths = isWatched ? await this.possiblyRewritten() : [];
    const tracked = await this.newlyTracked();
    return () => {
      for (const path of paths) this.todo.audited.add(path);
      this.keepTracked(tracked);
    };
  }

  close(): void {
    clearTimeout(this.idle);
    this.subscription.close();
  }

  private isExcluded = (path: Path): boolean =>
    OWN_FILE.test(path) || (this.hidden !== undefined && `${path}/`.startsWith(this.hidden));

  private async readEvents(): Promise<FolderTree> {
    const { isFirst, isComplete, paths, times, tree } = await this.subscription.take();
    this.tree = tree;
    for (const path of paths) this.todo.events.add(path);
    for (const [path, time] of times) this.todo.eventTimes.set(path, time);
    if (isFirst) this.indexStamps.clear();
    const mayHaveNewRules = [...paths].some(isIgnoreFile) || (!isComplete && this.rules?.isStale());
    if (isFirst || mayHaveNewRules) this.forgetRules();
    this.todo.allFiles ||= !isComplete;
    return tree;
  }

  private forgetRules(): void {
    this.rules = undefined;
    this.todo.allNames = true;
  }

  private async begin(): Promise<void> {
    await this.state.forget();
    this.indexStamps.clear();
    this.forgetRules();
    const checked = new Date();
    // What cannot be borrowed is copied.
    const [borrowed, tracked] = await Promise.all([
      borrow(this.repository).catch(() => undefined),
      this.newlyTracked(),
    ]);
    if (borrowed) await this.state.adopt(borrowed, checked);
    this.keepTracked(tracked);
  }

  /** The paths that may differ from the latest snapshot. */
  private async suspects(tree: FolderTree, rules: IgnoreRules, isFirst: boolean): Promise<Set<Path>> {
    const { state, todo } = this;
    const paths = new Set([...todo.events, ...todo.audited]);
    if (todo.allFiles && !isFirst) for (const path of await this.possiblyRewritten()) paths.add(path);
    if (todo.allNames) for (const path of await tree.find((path) => !state.has(path))) paths.add(path);
    for (const path of paths) {
      const folder = path.endsWith('/.git') && path.slice(0, -'.git'.length);
      if (folder && !rules.ignoredPartOf(path)) this.repositories.add(folder);
    }
    if (todo.allNames) this.keepTracked(await this.newlyTracked());
    for (const path of todo.tracked) paths.add(path);
    return paths;
  }

  private async possiblyRewritten(): Promise<Path[]> {
    const { index, recent, skipped } = this.state;
    const indexed = index.paths.length > 0 ? await git(this.repository, ['diff-files', '--name-only', '-z']) : '';
    const notStored = [...skipped.keys()].slice(0, MAX_SKIPPED_CHECKED).map((path) => path.replace(/\/$/, ''));
    return [...indexed.split('\0').slice(0, -1), ...recent.keys(), ...notStored];
  }

  private newlyTracked(): Promise<Path[]> {
    return trackedThoughIgnored(this.repository.tree, this.repositories, this.indexStamps);
  }

  private keepTracked(paths: readonly Path[]): void {
    for (const path of paths) {
      if (!this.state.has(path)) this.todo.tracked.add(path);
      this.tree?.include(path);
    }
  }
}
