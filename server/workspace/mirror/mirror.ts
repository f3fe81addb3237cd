// A mirror is a conversation's private copy of a git directory, which the sandbox mounts over the real one. Every git
// command works on it, and none can reach the user's configuration, hooks, history or worktrees. Before, during and
// after commands, a sync carries what has changed both ways, and never anything that git would run.
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../../../shared/util/text.ts';
import { readJson, writeJson } from '../files/json-file.ts';
import { nameOf, type Path } from '../files/paths.ts';
import { treeNamedBy } from '../git/repository.ts';
import { bringConfigurationIn, carrySettingsOut, inboundFilesOf } from './configuration.ts';
import { parkExposed, unparkSafe } from './gitlinks.ts';
import { sendObjects, withWholeHistory } from './objects.ts';
import { filesOf, OPERATIONS, planOperations } from './operations.ts';
import { type Both, nothingSeen, type Pair, type Plan, type Seen, type Worktree } from './pair.ts';
import { headNameOf } from './ref-store.ts';
import { planRefs } from './refs.ts';
import { type Mount, SCRATCH, Side } from './side.ts';
import { alternatesOf, createCopy, createCopyOfHead, createReal, isIntact, viewOf } from './skeleton.ts';
import { planStaging } from './staging.ts';
import { foldersIn, watchForChange } from './stamps.ts';
import { planStash } from './stash.ts';

const MAX_ATTEMPTS = 3;

/** What is mirrored, and for whom. */
export interface Subject {
  /** The user's outermost git directory. Those of its submodules and worktrees lie within it. */
  directory: string;
  /** The folder that commands can write. */
  workspace: string;
  /** The top folder of each worktree that commands work in, by the path of its git directory within `directory`. */
  trees: Record<Path, string>;
  /** The folders of other repositories that this one may borrow objects from. */
  lenders: string[];
}

interface State {
  subject: Subject;
  /** Counts the copies. One that a command has wrecked is left behind for the next. */
  generation: number;
  /** By the path of each repository's git directory. */
  seen: Record<Path, Seen>;
}

const stateFile = (folder: string): string => join(folder, 'state.json');
export const subjectIn = (folder: string): Subject | undefined =>
  readJson<State | undefined>(stateFile(folder), undefined)?.subject;

/** The git directories of the submodules in `folder`. A submodule's name may have slashes. */
function submodulesIn(sides: Side[], folder: Path): Path[] {
  const inner = new Set(sides.flatMap((side) => side.list(folder)).filter((name) => name.endsWith('/')));
  const isRepository = (path: Path) => sides.some((side) => side.stat(`${path}HEAD`) || side.stat(`${path}config`));
  return [...inner].flatMap((path) =>
    isRepository(path) ? [path, ...submodulesIn(sides, `${path}modules/`)] : submodulesIn(sides, path),
  );
}

/** Whatever a sync reads. A folder stands for the files that git puts there by renaming. */
function watchPair(pair: Pair): Promise<() => boolean>[] {
  return (['real', 'copy'] as const).flatMap((side) => {
    const common = pair[side];
    const shared = [
      '',
      'config',
      'hooks',
      'info',
      'logs/refs/stash',
      'reftable',
      'worktrees',
      ...foldersIn(common, 'refs/'),
    ];
    const names = side === 'real' ? [...shared, ...inboundFilesOf(pair)] : [...shared, 'objects/info/alternates'];
    const ofWorktrees = pair.worktrees.map(({ [side]: own }) => {
      const operations = OPERATIONS.flatMap((operation) => filesOf(own, operation));
      return watchForChange(own, ['', 'HEAD', 'index', 'modules', ...operations]);
    });
    return [watchForChange(common, names), ...ofWorktrees];
  });
}

/** A git that was killed leaves its locks behind. */
async function removeLocks({ copy, worktrees }: Pair): Promise<void> {
  for (const side of new Set([copy, ...worktrees.map((worktree) => worktree.copy)]))
    for (const name of [...side.list(), ...side.listAll('refs/')]) if (name.endsWith('.lock')) await side.remove(name);
}

/** Is told of the team's commits before they get a ref in one of the user's git directories. */
type OnCommits = (directory: string, tips: string[]) => Promise<void>;

async function carry(pair: Pair, onCommits: OnCommits): Promise<void> {
  await bringConfigurationIn(pair);
  // The index goes first, since it is the likeliest to be locked. The user's repository then stays as it was.
  const plans = await Promise.all([
    ...pair.worktrees.map((worktree) => planStaging(pair, worktree)),
    planRefs(pair),
    planStash(pair),
    ...pair.worktrees.map((worktree) => planOperations(pair, worktree)),
  ]);
  const objectsOf = (some: Plan[]): string[] => [...new Set(some.flatMap(({ objects }) => objects))];
  await sendObjects(pair, objectsOf(plans));
  // An index needs only files, which have no history.
  const tips = await withWholeHistory(pair, objectsOf(plans.slice(pair.worktrees.length)));
  if (tips.length > 0) await onCommits(resolve(pair.real.folder), tips);
  for (const plan of plans) await plan.apply(new Set(tips));
  await carrySettingsOut(pair);
}

/** Only one of its methods may run at a time. */
export class Mirror {
  private readonly state: State;
  private notes = new Set<string>();
  /** What the latest sync could not get past. */
  private obstacles = new Set<string>();
  /** Whether the latest sync ran beside a command, and so left alone the locks that it saw. */
  private mayHaveLocks = false;
  private watchers: (() => boolean)[] = [() => true];
  private pairs: Pair[] = [];

  /** `folder` is its own, and keeps its state from one server to the next. */
  constructor(
    private readonly folder: string,
    subject: Subject,
    private readonly onCommits: OnCommits,
  ) {
    this.state = readJson(stateFile(folder), { subject, generation: 0, seen: {} });
    this.update(subject);
  }

  get subject(): Subject {
    return this.state.subject;
  }

  update(subject: Subject): void {
    if (JSON.stringify(subject) !== JSON.stringify(this.subject)) this.watchers = [() => true];
    this.state.subject = subject;
  }

  /** What the sandbox must show: the copy in the real directory's place, and the objects that it borrows. */
  get mounts(): [Mount, ...Mount[]] {
    const { directory, lenders } = this.subject;
    return [
      { source: join(this.folder, `copy-${this.state.generation}`), path: directory, writable: true },
      ...[directory, ...lenders].map((source) => ({ source, path: viewOf(source) })),
      // The real list of lenders has paths that are not there. The copy has its own.
      ...(lenders.length > 0
        ? [{ source: join(this.folder, 'empty'), path: viewOf(join(directory, 'objects/info')) }]
        : []),
    ];
  }

  /** What the agent has yet to be told. */
  takeNotes(): string[] {
    const delays = [...this.obstacles].map(
      (obstacle) =>
        `Git's changes in ${this.subject.directory} have not been carried to or from the user's repository yet: ${obstacle}.`,
    );
    const notes = [...this.notes, ...delays];
    this.notes.clear();
    return notes;
  }

  /** `isIdle` says that no command has the copy mounted. A failure leaves both sides usable, and is told as a note. */
  async sync(isIdle: boolean): Promise<void> {
    if (isIdle && this.mayHaveLocks) this.watchers = [() => true];
    for (let attempt = 1; this.watchers.some((hasChanged) => hasChanged()); attempt++) {
      let isSettled = true;
      this.obstacles.clear();
      this.mayHaveLocks = !isIdle;
      this.pairs = this.findPairs((obstacle) => {
        isSettled = false;
        if (obstacle) this.obstacles.add(obstacle);
      });
      this.watchers = await Promise.all(this.pairs.flatMap(watchPair));
      const outcomes = await Promise.all(this.pairs.map((pair) => this.syncPair(pair, isIdle)));
      for (const pair of this.pairs.filter((_, index) => outcomes[index] === 'wrecked')) await this.startAgain(pair);
      await this.save();
      if ((isSettled && !outcomes.includes('wrecked')) || attempt === MAX_ATTEMPTS) return;
      this.watchers = [() => true];
    }
  }

  /** A sync that also tries again what has failed, since an obstacle such as a full disk can go unseen. */
  lastSync(isIdle: boolean): Promise<void> {
    if (this.obstacles.size > 0) this.watchers = [() => true];
    return this.sync(isIdle);
  }

  /** For before and during a command. `covered` are the folders whose `.git` it cannot change. */
  async parkGitlinks(covered: ReadonlySet<string>): Promise<void> {
    for (const pair of this.pairs)
      for (const worktree of pair.worktrees) await parkExposed(pair, worktree, covered, () => this.save());
  }

  get hasParked(): boolean {
    return Object.values(this.state.seen).some(({ parked }) => Object.values(parked).flat().length > 0);
  }

  /** For when no command runs in the repository. Git has nothing to show in an empty folder, so only `evenEmpty` frees one. */
  async unparkGitlinks(evenEmpty: boolean): Promise<void> {
    for (const pair of this.pairs)
      for (const worktree of pair.worktrees) if (await unparkSafe(pair, worktree, evenEmpty)) await this.save();
  }

  private save(): Promise<void> {
    return writeJson(stateFile(this.folder), this.state);
  }

  /** A submodule's copy is replaced where it is, so that running commands keep the rest. */
  private async startAgain({ copy }: Pair): Promise<void> {
    this.notes.add(
      `The sandbox's ${join('.git', nameOf(copy.path), '.')} was damaged, and is now a fresh copy of the user's. To remove the user's repository, use escalate.`,
    );
    if (copy.path) await copy.at('').remove(copy.path);
    else this.state.generation++;
    for (const [path, { teams, parked }] of Object.entries(this.state.seen))
      if (path.startsWith(copy.path)) this.state.seen[path] = { ...nothingSeen(), teams, parked };
  }

  private findPairs(retry: Pair['retry']): Pair[] {
    const { directory, workspace, trees, lenders } = this.subject;
    const scratch = join(this.folder, `scratch-${this.state.generation}`);
    for (const folder of [scratch, join(this.folder, 'empty'), this.mounts[0].source])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    const own = { source: scratch, path: SCRATCH, writable: true };
    const borrowed = lenders.map((source) => ({ source, path: source }));
    const real = new Side([{ source: directory, path: directory, writable: true }, own, ...borrowed]);
    const copy = new Side([...this.mounts, { ...own, writable: false }]);

    const at = (path: Path): Both<Side> => ({ real: real.at(path), copy: copy.at(path) });
    const pairAt = (path: Path, worktrees: Worktree[]): Pair => {
      this.state.seen[path] ??= nothingSeen();
      const note = (text: string) => void this.notes.add(text);
      return {
        ...at(path),
        worktrees: worktrees as Pair['worktrees'],
        seen: this.state.seen[path],
        workspace,
        scratch,
        note,
        retry,
      };
    };

    const worktrees = Object.entries(trees).map(([path, tree]) => ({ ...at(path), tree }));
    // The user's side of a submodule is made only once. If it has gone since, the user has removed it.
    const submodules = Object.keys(trees)
      .flatMap((path) => submodulesIn([real, copy], `${path}modules/`))
      .filter((path) => real.stat(`${path}HEAD`) || (copy.stat(`${path}index`) && !this.state.seen[path]));
    return [
      pairAt('', worktrees),
      ...submodules.map((path) => pairAt(path, [{ ...at(path), tree: treeNamedBy(real.at(path).folder) }])),
    ];
  }

  private async syncPair(pair: Pair, isIdle: boolean): Promise<'wrecked' | undefined> {
    const { real, seen } = pair;
    try {
      const alternates = alternatesOf(real, this.subject.lenders);
      if (real.path && !real.stat('HEAD')) await createReal(pair, alternates);
      else if (Object.keys(seen.refs).length === 0) await createCopy(pair, alternates);
      for (const worktree of pair.worktrees)
        if (!seen.refs[headNameOf(worktree.real)]) await createCopyOfHead(pair, worktree);
      if (!(await isIntact(pair, alternates))) return 'wrecked';
      if (isIdle) await removeLocks(pair);
      await carry(pair, this.onCommits);
    } catch (error) {
      this.obstacles.add(messageOf(error));
    }
    return undefined;
  }
}
