import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isFile, isInside, realPath } from '../../files/paths.ts';

export interface Repository {
  /** The top of the working tree. */
  top: string;
  /** Its git directory and, for a linked worktree, the one that it shares. */
  folders: string[];
}

/** Follows a file, such as a worktree's `.git`, that holds the path of a folder. */
function follow(file: string): string | undefined {
  if (!isFile(file)) return undefined;
  return realPath(resolve(dirname(file), readFileSync(file, 'utf8').replace(/^gitdir: |\r?\n$/g, '')));
}

/** A folder from elsewhere may point anywhere, so the git directory must be known to belong to it. */
function belongsTo(top: string, own: string): boolean {
  const [superproject = '', submodule] = own.split('/.git/modules/');
  const isSubmodule = submodule !== undefined && isInside(superproject, top);
  return own === join(top, '.git') || isSubmodule || follow(join(own, 'gitdir')) === join(top, '.git');
}

/** The repository that holds `folder`. Git is not asked, because its answer depends on files that a command can change. */
export function repositoryOf(folder: string): Repository | undefined {
  const own = follow(join(folder, '.git')) ?? realPath(join(folder, '.git'));
  const common = follow(join(own, 'commondir')) ?? own;
  const isRepository =
    (common === own || join(common, 'worktrees') === dirname(own)) &&
    belongsTo(folder, own) &&
    existsSync(join(common, 'config'));
  if (isRepository) return { top: folder, folders: [...new Set([own, common])] };
  return folder === dirname(folder) ? undefined : repositoryOf(dirname(folder));
}
