// Makes a checkout. Its files are real copies, so that every program finds them, and nothing that the user does later
// shows through.
import { mkdirSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { checkpointsOf } from '../../checkpoints/log.ts';
import { redoChanges } from '../../checkpoints/rewind/redo.ts';
import { statEntry } from '../../files/entries.ts';
import { nameOf, type Path } from '../../files/paths.ts';
import { removeFolder } from '../../files/remove-folder.ts';
import { MAX_STORED_BYTES } from '../../git/blobs.ts';
import { createGitDirectory, ignore, type Repository, runGit } from '../../git/git.ts';
import { addToIndex, scan } from '../../git/git-index.ts';
import { repositoryOf } from '../../git/repository.ts';
import { holdsUserFiles } from '../../sandbox/system.ts';
import { type Checkout, type Clone, placesIn, prefixOf, readFacts, writeFacts } from '../checkout.ts';
import { packagesIn } from '../dependencies.ts';
import { linkLargeFiles } from '../large-files.ts';
import { type Contents, listContents } from './contents.ts';
import { copyFiles, copyWhole } from './copy.ts';
import { type IndexEntry, writeIndex } from './index-entry.ts';
import { borrowObjects, entriesIn, finishRepository, makeRepository, type Plan } from './repository.ts';

/** A project needs the rest of its repository, unless that ignores it or is something like the user's home folder. */
export async function originOf(project: string): Promise<string> {
  const top = repositoryOf(project)?.top ?? project;
  if (top === project || holdsUserFiles(top)) return project;
  const question = ['-C', top, 'check-ignore', '--quiet', '--', `./${relative(top, project)}`];
  return runGit(question, { asUser: true }).then(
    () => project,
    () => top,
  );
}

/** Only what the user's git lacks is stored. A merge can do without the old content of a large file. */
async function makeBase(base: Repository, contents: Contents, entries: readonly IndexEntry[]): Promise<void> {
  const lenders = contents.parents.filter(({ isSha1 }) => isSha1);
  const lent = new Set<string>();
  for (const { tracked } of lenders) for (const { blob } of tracked) lent.add(blob);
  const toStore = entries.flatMap(({ path, blob, size }) => (lent.has(blob) || size > MAX_STORED_BYTES ? [] : [path]));
  await addToIndex(base, toStore);
  await writeIndex(base.directory, entries);
  // A `.env` that the member writes for want of the user's must not replace that.
  ignore(base.directory, [...contents.dependencies, ...contents.large, ...contents.leftOut]);
  borrowObjects(base.directory, lenders);
}

interface Start {
  branch: string;
  /** It lacks what the user has not committed, so that a push holds none of that. */
  fromLastCommit: boolean;
  /** The repositories of the checkout that the branch had before. */
  earlier?: Clone[];
}

/** Whether the last commit can have anything of the project, which is at `prefix` in its repository. */
const isCommitted = ({ parents }: Contents, prefix: Path): boolean =>
  parents.some(
    ({ path, head, tracked }) => path === '' && head && tracked.some((file) => file.path.startsWith(prefix)),
  );

function withoutUntracked(contents: Contents): Contents {
  const tracked = new Set(contents.parents.flatMap(({ path, tracked }) => tracked.map((file) => path + file.path)));
  const isWanted = (path: Path): boolean => tracked.has(path) || !contents.unignored.has(path);
  const unignored = new Map(
    [...contents.unignored].filter(([path]) => isWanted(path) || contents.large.includes(path)),
  );
  return { ...contents, files: new Set([...contents.files].filter(isWanted)), unignored };
}

/** One for the whole checkout, even if the project has none, and one for each repository within the project. */
async function makeRepositories(
  base: Repository,
  { branch, fromLastCommit, earlier }: Start,
  contents: Contents,
  entries: readonly IndexEntry[],
) {
  const { parents, unignored, globalIgnores } = contents;
  const outermost = parents.find(({ path }) => path === '');
  const nested = parents.filter((parent) => parent !== outermost);
  const ownerOf = (path: Path) => parents.findLast((parent) => path.startsWith(parent.path));
  if (!outermost) await cp(join(base.directory, 'objects'), join(base.tree, '.git/objects'), { recursive: true });

  const starts = new Map<Plan, string | undefined>();
  for (const parent of [outermost, ...nested]) {
    const path = parent?.path ?? '';
    const tracked = new Set(parent?.tracked.map((file) => path + file.path));
    const untracked = [...unignored.keys()].filter((file) => !tracked.has(file) && ownerOf(file) === parent);
    const plan: Plan = {
      tree: join(base.tree, nameOf(path)),
      branch,
      parent,
      copied: entriesIn(entries, path),
      untracked: untracked.map((file) => file.slice(path.length)),
      globalIgnores,
      fromLastCommit,
      earlierStart: earlier?.find((clone) => clone.path === path)?.inherited[0],
    };
    starts.set(plan, await makeRepository(plan));
  }
  // A merge starts from the files of those commits.
  if (fromLastCommit || earlier) await addToIndex(base, [...(await scan(base)).changed.keys()]);

  const repositories: Clone[] = [];
  for (const [plan, start] of starts) {
    await finishRepository(plan, start);
    const { parent } = plan;
    const path = parent?.path ?? '';
    const heads = parent?.refs.flatMap(({ name, id }) => (name.startsWith('refs/heads/') ? [id] : [])) ?? [];
    repositories.push({ path, parent: parent?.directory, inherited: [...new Set(start ? [start, ...heads] : heads)] });
  }
  return repositories;
}

export interface Request extends Start {
  folder: string;
  project: string;
  origin: string;
  /** The checkout that is copied in the place of `origin`. */
  source?: Checkout;
  dataFolder: string;
  /** The conversation whose deleted checkout it replaces. */
  restores?: string;
}

/** Makes all but the dependencies. */
export async function makeCheckout(request: Request): Promise<void> {
  const { folder, project, origin, source, branch, earlier, restores, dataFolder } = request;
  const places = placesIn(folder, origin, project);
  const { directory, tree, workspace } = places;
  await removeFolder(folder);
  createGitDirectory(directory);
  const all = await listContents(directory, source?.tree ?? origin, dataFolder, source);
  const fromLastCommit = request.fromLastCommit && isCommitted(all, prefixOf(places));
  const contents = fromLastCommit ? withoutUntracked(all) : all;
  const { dependencies, leftOut, ignoredCopies, large } = contents;

  mkdirSync(workspace, { recursive: true });
  const entries = await copyFiles(source?.tree ?? origin, tree, [...contents.files]);
  await linkLargeFiles(tree, large);
  await makeBase(places, contents, entries);
  const repositories = await makeRepositories(places, { branch, fromLastCommit, earlier }, contents, entries);
  const checkpoints = { directory: checkpointsOf(dataFolder, workspace), tree: workspace };
  const restored = restores ? { lacking: await redoChanges(checkpoints, restores) } : undefined;
  const hasHistory = contents.parents.some(({ path, head, isSha1 }) => path === '' && head && isSha1);
  const baseCommit = hasHistory ? repositories[0]?.inherited[0] : undefined;
  const at = new Date().toISOString();
  // Git LFS looks for its files beside each folder of borrowed objects.
  const lenders = contents.parents.flatMap(({ directory, objects }) =>
    statEntry(directory, 'lfs/objects')?.isDirectory() ? [...objects, join(directory, 'lfs/objects')] : objects,
  );
  await writeFacts(folder, {
    at,
    origin,
    source: source?.tree,
    branch,
    fromLastCommit,
    restored,
    repositories,
    baseCommit,
    lenders: [...new Set([...lenders, ...(source?.lenders ?? [])])],
    leftOut,
    ignoredCopies,
    large,
    dependencies,
  });
}

/** Completes the checkout in `folder`. It is safe to repeat until the first call is made there. */
export async function copyDependencies({ folder, tree }: Checkout): Promise<void> {
  const facts = readFacts(folder);
  if (!facts || facts.packages) return;
  await copyWhole(facts.source ?? facts.origin, tree, facts.dependencies);
  await writeFacts(folder, { ...facts, packages: facts.dependencies.flatMap((path) => packagesIn(tree, path)) });
}
