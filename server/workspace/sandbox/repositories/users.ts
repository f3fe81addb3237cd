// Finds the repositories of the user's that a command works with, and that must be kept safe from it.
import { join } from 'node:path';
import type { Host } from '../../../app/feature.ts';
import { openApprovedContent } from '../../approved/approved-content.ts';
import type { Checkout } from '../../checkouts/checkout.ts';
import { isInside, nameOf } from '../../files/paths.ts';
import { commonFolderOf, repositoryAt, repositoryOf, type WorkingTree } from '../../git/repository.ts';
import type { Subject } from '../../mirror/mirror.ts';
import type { Memory } from '../survey.ts';
import { holdsUserFiles } from '../system.ts';
import { lendersOf, noteFirstCommand } from './lenders.ts';
import { subjectsOf } from './subjects.ts';

/**
 * Git removes or rewrites a submodule's `.git` file in these. The user's git is then kept out of the submodule while
 * the command runs, which is as safe as holding the file in place, but slower.
 */
const MOVES_SUBMODULES = /\bgit\b.*\b(rm|mv|submodules?)\b/s;

/** What the command sees of the workspace. */
interface View {
  workspace: string;
  checkout?: Checkout;
  /** The one that holds the workspace. */
  repository?: WorkingTree;
  /** The other folders that have a `.git`. */
  nested: string[];
  isWritable(path: string): boolean;
}

interface UsersRepositories {
  mirrored: Subject[];
  gitDirectories: string[];
  /** Those whose `.git` the command must not replace. */
  held: WorkingTree[];
}

/** A `.git` file could otherwise lead to Muster's own repositories, such as that of the checkpoints. */
const avoidsData = ({ folders }: WorkingTree, { dataFolder }: Host): boolean =>
  !folders.some((folder) => isInside(dataFolder, folder));

/** The repository that holds the workspace, unless showing it would show too much. */
export function repositoryAround(workspace: string, host: Host): WorkingTree | undefined {
  const repository = repositoryOf(workspace);
  if (!repository || !avoidsData(repository, host)) return undefined;
  return repository.top !== workspace && holdsUserFiles(repository.top) ? undefined : repository;
}

async function nestedAmong({ checkout, nested, isWritable }: View, host: Host, memory: Memory): Promise<WorkingTree[]> {
  const users: WorkingTree[] = [];
  for (const folder of nested) {
    const isCloned = checkout?.repositories.some(({ path }) => join(checkout.tree, nameOf(path), '.') === folder);
    const repository = (isCloned || isWritable(folder)) && repositoryAt(folder);
    if (!repository || !avoidsData(repository, host)) continue;
    if (isCloned || !(await memory.isTeamsRepository(commonFolderOf(repository)))) users.push(repository);
  }
  return users;
}

export async function usersRepositories(
  view: View,
  command: string,
  host: Host,
  memory: Memory,
): Promise<UsersRepositories> {
  const { workspace, checkout, repository, isWritable } = view;
  const nested = await nestedAmong(view, host, memory);
  if (!checkout) await Promise.all(nested.map(({ top }) => host.use(openApprovedContent).guardHooksOf(top)));
  // A checkout's git finds the project's history only through a mirror, so it has one even if nothing may be written.
  const all = repository && (checkout || isWritable(workspace)) ? [repository, ...nested] : nested;
  const mirrored = subjectsOf(
    all,
    workspace,
    (directory) => checkout?.lenders ?? lendersOf(directory, host.dataFolder),
  );
  if (isWritable(workspace)) noteFirstCommand(workspace, host.dataFolder);

  const isSubmodule = ({ top, folders: [own] }: WorkingTree) =>
    top !== workspace &&
    mirrored.some(({ directory }) => isInside(directory, own) && own.includes('/modules/', directory.length));
  return {
    mirrored,
    gitDirectories: [...new Set(all.flatMap(({ folders }) => folders))],
    held: MOVES_SUBMODULES.test(command) ? all.filter((each) => !isSubmodule(each)) : all,
  };
}
