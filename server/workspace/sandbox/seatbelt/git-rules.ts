// Without mounts, commands work in the user's real git directory. These rules guard its settings and history.
import { join } from 'node:path';
import { isInside } from '../../files/paths.ts';
import { deny, except, literal, pattern, subpath } from './syntax.ts';

/** The disk usually ignores case, so git would also find a new file named `COMMONDIR`. */
const inAnyCase = (text: string): string => text.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

const OR_IN_SUBMODULE = '(/modules/.+)?';
const SETTINGS = `/${inAnyCase('(config|config\\.worktree|commondir|gitdir|hooks|objects/info/alternates)')}(/|$)`;
/** Not the temporary files beside them, which git renames or removes. */
const OBJECTS = '/objects/([0-9a-f][0-9a-f]/[0-9a-f]+|pack/pack-[0-9a-f]+\\.(pack|idx))$';
/** To move one of these would take what it holds from under the other rules. */
const FOLDERS = '(/objects(/[0-9a-f][0-9a-f]|/pack|/info)?|/refs|/logs(/refs)?)?$';
/** The folders that git makes and removes as it works in a submodule. */
const PASSING_FOLDERS = '/modules/.+/(refs|logs|lfs|rebase-merge|rebase-apply|sequencer|rr-cache)(/|$)';

/** Git's housekeeping removes objects that it has packed, which would fail after each commit. */
export const GIT_ENVIRONMENT = { GIT_CONFIG_PARAMETERS: "'gc.auto=0' 'maintenance.auto=false'" };

export const stashOf = (directory: string): string[] =>
  ['refs/stash', 'logs/refs/stash'].map((name) => join(directory, name));

/** `directories` are the git directories that commands may write. Any other linked worktree's stays as it is. */
export function gitRules(directories: string[]): string[] {
  return directories.flatMap((directory) => {
    const worktrees = join(directory, 'worktrees');
    const inUse = directories.filter((other) => isInside(worktrees, other));
    const submoduleFolders = `(require-all ${subpath(join(directory, 'modules'))} (vnode-type DIRECTORY))`;
    return [
      deny('file-write*', [
        pattern(directory, OR_IN_SUBMODULE + SETTINGS),
        except(subpath(worktrees), inUse.map(subpath)),
      ]),
      deny('file-write-data file-write-unlink', [pattern(directory, OR_IN_SUBMODULE + OBJECTS)]),
      // A link, or a folder that is moved in, could bring settings with it.
      deny('file-write-create', [
        `(require-all ${subpath(directory)} (vnode-type SYMLINK))`,
        except(submoduleFolders, [pattern(directory, PASSING_FOLDERS), pattern(directory, '/modules/.+/objects/')]),
      ]),
      deny('file-write-unlink', [
        pattern(directory, FOLDERS),
        literal(join(directory, 'logs/HEAD')),
        except(submoduleFolders, [pattern(directory, PASSING_FOLDERS)]),
      ]),
    ];
  });
}
