// A command can make a repository with hooks and add it to the index, where the user's `git status` would run them.
// No mount prevents that, so it is undone after the command.
import { chmodSync, renameSync } from 'node:fs';
import { relative } from 'node:path';
import { nanoid } from 'nanoid';
import { messageOf } from '../../../../shared/util/text.ts';
import { bytesOf, isInside, nameOf, type Path, toPath } from '../../files/paths.ts';
import type { Layout } from '../layout.ts';
import { entryAt, type Gitlink, leavesTree, removeGitlink, walkGitlinks } from './gitlinks.ts';
import { isHarmlessRepository } from './harmless.ts';

const DANGER = "has git settings or hooks that the user's git would run outside the sandbox";

/** Renames a file in `folder`, which the command may have made read-only, and returns the new name. */
function setAside(folder: Path, name: string): string {
  const aside = `${name}.refused-${nanoid(6)}`;
  const mode = entryAt(folder)?.mode ?? 0;
  if (!(mode & 0o200)) chmodSync(bytesOf(folder), mode | 0o200);
  renameSync(bytesOf(`${folder}/${name}`), bytesOf(`${folder}/${aside}`));
  return aside;
}

/** Runs after a command that had `layout`. It deletes nothing, and tells the agent what it has done. */
export async function disableUnsafeGitlinks(
  workspace: string,
  layout: Layout,
  note: (text: string) => void,
): Promise<void> {
  const readOnly = new Set(layout.repositories.map(toPath));
  const shown = (folder: Path): string => relative(workspace, nameOf(folder));

  function setIndexAside({ owner }: Gitlink): string {
    const aside = setAside(toPath(owner), 'index');
    return `The index in ${relative(workspace, owner)} named an unsafe repository, so it is now ${aside}. git reset makes a new one.`;
  }

  async function disable(link: Gitlink): Promise<string> {
    const { folder } = link;
    if (leavesTree(link)) return setIndexAside(link);
    if (!readOnly.has(folder) && isInside(workspace, nameOf(folder)))
      return `${shown(folder)} is in the index and ${DANGER}, so its .git is now ${setAside(folder, '.git')}. Keep such a repository out of the index.`;
    // The command could not change this repository, which may be the user's.
    return removeGitlink(link).then(
      () => `${shown(folder)} ${DANGER}, so it was taken out of the index. To add it, use escalate.`,
      () => setIndexAside(link),
    );
  }

  await walkGitlinks([layout.top, ...layout.repositories], async (link) => {
    const { owner, folder } = link;
    const wasWritable = isInside(workspace, nameOf(folder)) && !readOnly.has(folder);
    const wasAdded = isInside(workspace, owner) && !layout.gitlinks.has(folder);
    const staysInTree = !leavesTree(link);
    const mayBeCommandsWork = wasAdded || (staysInTree && wasWritable);
    // The command cannot have changed this one, but it may have changed one inside it.
    if (!mayBeCommandsWork) return staysInTree;
    if (staysInTree && (await isHarmlessRepository(folder))) return false;
    note(await disable(link).catch((error) => `${shown(folder)} ${DANGER}. Tell the user. ${messageOf(error)}`));
    return false;
  });
}
