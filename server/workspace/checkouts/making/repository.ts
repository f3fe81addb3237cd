// Gives a checkout an ordinary repository of its own, on a new branch. It borrows the user's objects and copies none.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parentsOf, statEntry } from '../../files/entries.ts';
import { locate, nameOf, type Path } from '../../files/paths.ts';
import { isSensitive } from '../../files/sensitive.ts';
import { MAX_STORED_BYTES } from '../../git/blobs.ts';
import { ALWAYS_IGNORED, git, ignore, ignorePatternOf, MUSTERS_IDENTITY, type Repository } from '../../git/git.ts';
import { GITLINK_MODE } from '../../git/git-index.ts';
import { refFilesOf } from '../../git/ref-files.ts';
import { formatEntries } from '../../git/settings.ts';
import { type IndexEntry, writeIndex } from './index-entry.ts';
import type { Parent } from './parent.ts';

/** The settings that say where and how the user's repository is stored, which is not so for this one. */
const STORAGE_SETTINGS = /^\s*(worktree|bare|refstorage|splitindex|fsmonitor)\s*=.*$/gim;

/** Git obeys this list, whereas ripgrep and other tools, which obey `info/exclude`, still find the files. */
const UNTRACKED_LIST = 'info/untracked';
/** Git tries every pattern on every file, so a new folder with more files than this gets a single one. */
const MAX_LISTED_SINGLY = 1000;

export interface Plan {
  tree: string;
  branch: string;
  /** Missing if the project is in no repository. */
  parent?: Parent;
  /** The files that were copied into `tree`. */
  copied: ReadonlyMap<Path, IndexEntry>;
  /** The files in it that git neither tracks nor ignores. */
  untracked: Path[];
  globalIgnores: string;
  /** The changes that the user has not committed are taken back in the copy. */
  fromLastCommit: boolean;
  /** The commit that the branch began on, if it had a checkout before. */
  earlierStart?: string;
}

const withNuls = (lines: readonly string[]): string => lines.map((line) => `${line}\0`).join('');

function write(directory: string, name: Path, content: string | Buffer): void {
  mkdirSync(locate(directory, dirname(name)), { recursive: true });
  writeFileSync(locate(directory, name), content, 'latin1');
}

export function borrowObjects(directory: string, parents: readonly Parent[]): void {
  const folders = parents.flatMap(({ objects }) => objects).map((folder) => `${folder}\n`);
  write(directory, 'objects/info/alternates', Buffer.from(folders.join('')));
}

function writeHistory(directory: string, { branch, parent }: Plan): void {
  for (const folder of ['objects/pack', 'refs/heads', 'refs/tags', 'hooks', 'info'])
    mkdirSync(join(directory, folder), { recursive: true });
  if (parent) borrowObjects(directory, [parent]);
  for (const [name, bytes] of parent?.files ?? []) write(directory, name, bytes);
  // The user's configuration comes last, once Muster has run its own commands here.
  const format = parent?.isSha1 === false ? '1\n[extensions]\nobjectformat = sha256' : '0';
  const identity = formatEntries(Object.entries(MUSTERS_IDENTITY));
  write(directory, 'config', `[core]\nrepositoryformatversion = ${format}\n${identity}`);
  appendFileSync(join(directory, 'info/exclude'), `\n${ALWAYS_IGNORED.join('\n')}\n`);
  for (const [name, text] of refFilesOf(parent?.refs ?? [])) write(directory, name, text);
  write(directory, 'HEAD', `ref: refs/heads/${branch}\n`);
}

/** Gives the index what the user's has. Resolves with the paths whose copies are, or may be, different. */
async function copyIndex(own: Repository, { tracked, isSha1 }: Parent, copied: Plan['copied']): Promise<Path[]> {
  const same: IndexEntry[] = [];
  const others = tracked.filter(({ path, mode, blob, isSkipped }) => {
    const copy = copied.get(path);
    const isSame = copy?.blob === blob && copy.mode === mode;
    if (isSame) same.push(copy);
    return !isSame || isSkipped;
  });
  if (isSha1) await writeIndex(own.directory, same);
  if (others.length === 0) return [];
  const lines = others.map(({ path, mode, blob }) => `${mode} ${blob}\t${path}`);
  await git(own, ['update-index', '-z', '--index-info'], withNuls(lines));
  // What the user has put in a tracked `.env` or key file must reach no commit, where any command could read it.
  const skipped = others.flatMap(({ path, isSkipped }) => (isSkipped || isSensitive(nameOf(path)) ? [path] : []));
  if (skipped.length > 0) await git(own, ['update-index', '--skip-worktree', '-z', '--stdin'], withNuls(skipped));
  // Without its folder, a submodule that was never fetched would count as deleted.
  const isVacant = (path: Path): boolean =>
    !statEntry(own.tree, path) && !path.split('/').some((_, at, names) => copied.has(names.slice(0, at).join('/')));
  for (const { path, mode, isSkipped } of others)
    if (mode === GITLINK_MODE && !isSkipped && isVacant(path)) mkdirSync(locate(own.tree, path), { recursive: true });
  const unstaged = new Set(skipped);
  return others.flatMap(({ path, mode }) => (unstaged.has(path) || mode === GITLINK_MODE ? [] : [path]));
}

/** A file that needs a filter, such as LFS or git-crypt, is not staged: it would be stored as it is. */
async function stage(own: Repository, { conversions }: Parent, paths: Path[]): Promise<void> {
  if (paths.length === 0) return;
  const attributes = await git(own, [...conversions, 'check-attr', '-z', '--stdin', 'filter'], withNuls(paths));
  const plain = [...attributes.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)].flatMap(([, path = '', filter]) =>
    filter === 'unspecified' || filter === 'unset' ? [path] : [],
  );
  await git(own, [...conversions, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'], withNuls(plain));
}

async function commitIfChanged(own: Repository, head: string | undefined): Promise<string> {
  const tree = (await git(own, ['write-tree', '--missing-ok'])).trim();
  if (head && tree === (await git(own, ['rev-parse', `${head}^{tree}`])).trim()) return head;
  const message = head ? 'Changes that were not committed when this branch was made' : 'The project as it was';
  return (await git(own, ['commit-tree', '-m', message, ...(head ? ['-p', head] : []), tree])).trim();
}

/** The user has not chosen to put these files in git, and one may hold a token. So no commit takes them unasked. */
function ignoreUntracked(directory: string, { tracked }: Parent, { untracked, globalIgnores }: Plan): void {
  const counts = new Map<Path, number>();
  for (const folder of untracked.flatMap(parentsOf)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const isNew = (folder: Path): boolean => !tracked.some(({ path }) => path.startsWith(`${folder}/`));
  const crowded = [...counts].flatMap(([folder, count]) =>
    count > MAX_LISTED_SINGLY && isNew(folder) ? [folder] : [],
  );
  const listed = new Set(untracked.map((path) => crowded.find((folder) => path.startsWith(`${folder}/`)) ?? path));
  // The setting takes the place of the user's own.
  write(directory, UNTRACKED_LIST, `${globalIgnores}\n${[...listed].map(ignorePatternOf).join('')}`);
  appendFileSync(join(directory, 'config'), `\n[core]\nexcludesFile = .git/${UNTRACKED_LIST}\n`);
}

/** For a project that is in no repository, so that its commits reach none. Each would store a large file again. */
async function stageEverything({ directory }: Repository, { untracked, copied }: Plan): Promise<void> {
  const isSmall = (path: Path): boolean => (copied.get(path)?.size ?? Infinity) <= MAX_STORED_BYTES;
  ignore(
    directory,
    untracked.filter((path) => !isSmall(path)),
  );
  await writeIndex(
    directory,
    untracked.filter(isSmall).flatMap((path) => copied.get(path) ?? []),
  );
}

const repositoryIn = (tree: string): Repository => ({ directory: join(tree, '.git'), tree });

async function switchFiles(own: Repository, { conversions }: Parent, from: string, to: string): Promise<void> {
  if (from !== to) await git(own, [...conversions, 'read-tree', '--reset', '-u', from, to]);
}

/** The user's commit that the branch must start on, if it does not start on their files as they are. */
async function wantedStart(own: Repository, { parent, earlierStart, fromLastCommit }: Plan) {
  // The user may have amended it away since.
  const isThere = earlierStart && (await git(own, ['cat-file', '-t', earlierStart]).catch(() => ''));
  if (isThere) return earlierStart;
  return fromLastCommit ? parent?.head : undefined;
}

/** Resolves with the commit that the branch starts on. Uncommitted changes become one, so that the status is clean. */
export async function makeRepository(plan: Plan): Promise<string | undefined> {
  const { tree, parent, copied } = plan;
  const own = repositoryIn(tree);
  writeHistory(own.directory, plan);

  const isOutermost = !parent?.path;
  if (parent) {
    const different = await copyIndex(own, parent, copied);
    if (isOutermost) await stage(own, parent, different);
  } else await stageEverything(own, plan);
  const present = isOutermost ? await commitIfChanged(own, parent?.head) : parent?.head;
  if (!parent || !present) return present;
  const start = (await wantedStart(own, plan)) ?? present;
  await switchFiles(own, parent, present, start);
  return start;
}

/** Puts the repository on its branch, with any commits that the user's has of it, and gives it the user's settings. */
export async function finishRepository(plan: Plan, start: string | undefined): Promise<void> {
  const { tree, branch, parent } = plan;
  const own = repositoryIn(tree);
  const ref = `refs/heads/${branch}`;
  const tip = parent?.refs.find(({ name }) => name === ref)?.id ?? start;
  if (tip) write(own.directory, ref, `${tip}\n`);
  if (!parent) return;
  if (start && tip) await switchFiles(own, parent, start, tip);

  write(own.directory, 'config', parent.files.get('config')?.toString('latin1').replace(STORAGE_SETTINGS, '') ?? '');
  if (plan.untracked.length > 0) ignoreUntracked(own.directory, parent, plan);
  const hooks = join(parent.directory, 'hooks');
  if (statEntry(parent.directory, 'hooks')?.isDirectory())
    await cp(hooks, join(own.directory, 'hooks'), { recursive: true, verbatimSymlinks: true });
}

/** The entries below `folder`, as a repository there names them. */
export function entriesIn(entries: readonly IndexEntry[], folder: Path): Map<Path, IndexEntry> {
  const inside = new Map<Path, IndexEntry>();
  for (const entry of entries) {
    if (!folder) inside.set(entry.path, entry);
    else if (entry.path.startsWith(folder)) {
      const path = entry.path.slice(folder.length);
      inside.set(path, { ...entry, path });
    }
  }
  return inside;
}
