// Finds the user's own repository without starting git.
import { readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { type Path, toPath } from '../files/paths.ts';

export interface UserRepository {
  /** Where its HEAD and index are. */
  directory: string;
  /** The way from its top to the folder that was asked about: empty, or with a closing slash. */
  prefix: Path;
}

/** Where a short file of git's says that a folder is. */
function followPointer(file: string, label = ''): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  const isPointer = stats?.isFile() && stats.size < 4096;
  return isPointer ? resolve(dirname(file), readFileSync(file, 'utf8').slice(label.length).trim()) : undefined;
}

export function repositoryAround(folder: string, top = folder): UserRepository | undefined {
  const entry = join(top, '.git');
  const stats = unlessFails(() => statSync(entry, { throwIfNoEntry: false }));
  if (!stats) return dirname(top) === top ? undefined : repositoryAround(folder, dirname(top));
  // In a linked worktree or a submodule, `.git` is a file.
  const directory = stats.isDirectory() ? entry : unlessFails(() => followPointer(entry, 'gitdir: '));
  return directory ? { directory, prefix: top === folder ? '' : `${toPath(relative(top, folder))}/` } : undefined;
}

export const packFolderOf = ({ directory }: UserRepository): string =>
  join(followPointer(join(directory, 'commondir')) ?? directory, 'objects/pack');
