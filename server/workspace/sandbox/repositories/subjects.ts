// Turns the user's repositories in a workspace into the list of git directories that need a mirror.
import { join, relative } from 'node:path';
import { isInside, toPath } from '../../files/paths.ts';
import { commonFolderOf, type WorkingTree } from '../../git/repository.ts';
import type { Subject } from '../../mirror/mirror.ts';

/** A submodule's git directory lies in another, whose mirror covers it. Linked worktrees share one mirror. */
export function subjectsOf(
  repositories: readonly WorkingTree[],
  workspace: string,
  lendersOf: (directory: string) => string[],
): Subject[] {
  const directories = [...new Set(repositories.map(commonFolderOf))];
  const outermost = directories.filter((one) => !directories.some((other) => other !== one && isInside(other, one)));
  return outermost.map((directory) => {
    const worktrees = repositories.filter((repository) => commonFolderOf(repository) === directory);
    const pathOf = (own: string) => (own === directory ? '' : toPath(join(relative(directory, own), '/')));
    const trees = Object.fromEntries(worktrees.map(({ top, folders: [own] }) => [pathOf(own), top]));
    return { directory, workspace, trees, lenders: lendersOf(directory) };
  });
}
