import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath } from '../workspace/paths.ts';

export interface Repository {
  /** The top of the working tree. */
  top: string;
  /** Its git directory and, for a linked worktree, the one that it shares. */
  folders: string[];
}

/** Follows a file, such as a worktree's `.git`, that holds the path of a folder. */
function follow(file: string): string | undefined {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  return realPath(resolve(dirname(file), readFileSync(file, 'utf8').replace(/^gitdir: |\r?\n$/g, '')));
}

/** The repository that holds `folder`. Git is not asked, because its answer depends on files that a command can change. */
export function repositoryOf(folder: string): Repository | undefined {
  const own = follow(join(folder, '.git')) ?? realPath(join(folder, '.git'));
  const common = follow(join(own, 'commondir')) ?? own;
  if (existsSync(join(common, 'config'))) return { top: folder, folders: [...new Set([own, common])] };
  return folder === dirname(folder) ? undefined : repositoryOf(dirname(folder));
}
