// A checkout is a copy of a project in which to work apart. Its folder holds:
//   work/NAME    the copy, with a repository of its own that is on a new branch
//   base.git     how each file was when it was copied. Only Muster uses it, for the merge.
//   facts.json   the `Facts`. A folder without it is one that a crash left half made.
import { basename, join, relative } from 'node:path';
import { type Scope, TEAM_CHECKOUT } from '../../team/tool.ts';
import { readJson, writeJson } from '../files/json-file.ts';
import { isFolder, movePath, type Path, toPath } from '../files/paths.ts';
import { stateFolder } from '../files/state-folder.ts';
import type { Repository } from '../git/git.ts';

/** No merge carries a larger file. */
export const MAX_MERGED_BYTES = 100 * 2 ** 20;
/** Where the sandbox shows the user's large files, which a checkout links to. */
export const LARGE_FILES = '/run/muster-large/';

/** A repository in a checkout. */
export interface Clone {
  /** Its folder in the checkout, with a closing slash. Empty for the outermost. */
  path: Path;
  /** The git directory of the user's repository that it comes from, if there is one. */
  parent?: string;
  /** The commits that its branches began on, starting with the checkout's own branch. */
  inherited: string[];
}

export interface Facts {
  /** When it was made. */
  at: string;
  /** The folder that was copied: the top of the project's repository, or else the project. */
  origin: string;
  /** The conversation's checkout, if that was copied in the place of `origin`. */
  source?: string;
  branch: string;
  /** The branch began on the user's last commit, and not on a copy of their files. */
  fromLastCommit?: boolean;
  /** It takes the place of one that was deleted. `lacking` are the files whose changes could not be brought back. */
  restored?: { lacking: Path[] };
  repositories: Clone[];
  /** The commit that the base of the merge stands for, if the base can read the project's history. */
  baseCommit?: string;
  /** The user's folders of git's and LFS's objects, which those read. */
  lenders: string[];
  /** The ignored or sensitive parts of the project that it does not have. */
  leftOut: Path[];
  /** The ignored files that it has copies of. */
  ignoredCopies: Path[];
  /** The untracked files that were too large to copy. */
  large: Path[];
  /** The folders of installed packages. */
  dependencies: Path[];
  /** The packages that those held at first. Missing until they have been copied. */
  packages?: string[];
}

/** `tree` is the copy of `origin`, and the index of `directory` is the base of the merge. */
export interface Checkout extends Repository, Facts {
  folder: string;
  /** The copy of the project: `tree`, or a folder in it. */
  workspace: string;
}

export function placesIn(folder: string, origin: string, project: string) {
  const tree = join(folder, 'work', basename(origin));
  return { folder, directory: join(folder, 'base.git'), tree, workspace: join(tree, relative(origin, project)) };
}

/** Where the workspace is in the tree, with a closing slash. Empty if it is the whole tree. */
export const prefixOf = ({ tree, workspace }: Pick<Checkout, 'tree' | 'workspace'>): Path =>
  tree === workspace ? '' : `${toPath(relative(tree, workspace))}/`;

/** For a command that has no mounts. A variable such as `PATH` may name the project's own Python environment. */
export function environmentIn(checkout: Checkout | undefined, environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!checkout) return environment;
  const move = (path: string): string => movePath(path, checkout.origin, checkout.tree);
  const moved = Object.entries(environment).map(([name, value]) => [name, value?.split(':').map(move).join(':')]);
  return Object.fromEntries(moved);
}

/** In a checkout that an earlier release made, only `at` and `leftOut` are there. */
export const readFacts = (folder: string): Facts | undefined => readJson(join(folder, 'facts.json'), undefined);
export const writeFacts = (folder: string, facts: Facts): Promise<void> => writeJson(join(folder, 'facts.json'), facts);

export type Whose = Pick<Scope, 'conversation' | 'checkout' | 'project'>;

export const checkoutsOf = (conversation: string): string => join(stateFolder('checkouts'), conversation);
export const folderOf = ({ conversation, checkout = '' }: Whose): string => join(checkoutsOf(conversation), checkout);

/** The checkout that an agent works in, if it has one that has not been deleted. */
export function checkoutOf(scope: Whose): Checkout | undefined {
  const facts = scope.checkout === undefined ? undefined : readFacts(folderOf(scope));
  const checkout = facts?.origin ? { ...facts, ...placesIn(folderOf(scope), facts.origin, scope.project) } : undefined;
  return checkout && isFolder(checkout.tree) ? checkout : undefined;
}

/** The checkout of a conversation with a branch of its own, once it has been made. */
export const teamCheckoutOf = (conversation: string, project: string): Checkout | undefined =>
  checkoutOf({ conversation, project, checkout: TEAM_CHECKOUT });

/** Where the team's work comes together: the project, or the conversation's checkout of it. */
export function teamFolderOf({ conversation, project, branch }: Whose & Pick<Scope, 'branch'>): string {
  const folder = branch ? teamCheckoutOf(conversation, project)?.workspace : project;
  if (!folder) throw new Error("The checkout of this conversation's branch is gone.");
  return folder;
}
