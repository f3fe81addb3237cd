// No mount can keep a command from making a repository and adding it to the index. So that is undone afterwards.
import { chmodSync, renameSync } from 'node:fs';
import { relative } from 'node:path';
import { nanoid } from 'nanoid';
import { messageOf } from '../../../../shared/util/text.ts';
import { nameOf, type Path, toPath } from '../../files/entries.ts';
import { isInside } from '../../files/paths.ts';
import type { Layout } from '../layout.ts';
import { bytesOf, entryAt, type Gitlink, leadsOut, removeGitlink, walkGitlinks } from './gitlinks.ts';
import { isInert } from './inert.ts';

const DANGER = "has git settings or hooks that the user's git would run outside the sandbox";

/** Renames a file in `folder`, which the command may have made read-only, and gives the new name. */
function setAside(folder: Path, name: string): string {
  const aside = `${name}.refused-${nanoid(6)}`;
  const mode = entryAt(folder)?.mode ?? 0;
  if (!(mode & 0o200)) chmodSync(bytesOf(folder), mode | 0o200);
  renameSync(bytesOf(`${folder}/${name}`), bytesOf(`${folder}/${aside}`));
  return aside;
}

/** After a command that had `layout`. It deletes nothing, and tells the agent what it has done. */
export async function disarmGitlinks(workspace: string, layout: Layout, note: (text: string) => void): Promise<void> {
  const shut = new Set(layout.repositories.map(toPath));
  const shown = (folder: Path): string => relative(workspace, nameOf(folder));

  function refuseIndex({ owner }: Gitlink): string {
    const aside = setAside(toPath(owner), 'index');
    return `The index in ${relative(workspace, owner)} named an unsafe repository, so it is now ${aside}. git reset makes a new one.`;
  }

  async function disarm(link: Gitlink): Promise<string> {
    const { folder } = link;
    if (leadsOut(link)) return refuseIndex(link);
    if (!shut.has(folder) && isInside(workspace, nameOf(folder)))
      return `${shown(folder)} is in the index and ${DANGER}, so its .git is now ${setAside(folder, '.git')}. Keep such a repository out of the index.`;
    // The command could not change this repository, which may be the user's.
    return removeGitlink(link).then(
      () => `${shown(folder)} ${DANGER}, so it was taken out of the index. To add it, use escalate.`,
      () => refuseIndex(link),
    );
  }

  await walkGitlinks([layout.top, ...layout.repositories], async (link) => {
    const { owner, folder } = link;
    const wasWritable = isInside(workspace, nameOf(folder)) && !shut.has(folder);
    const wasAdded = isInside(workspace, owner) && !layout.gitlinks.has(folder);
    if (leadsOut(link) ? !wasAdded : !wasWritable && !wasAdded) return !leadsOut(link);
    if (!leadsOut(link) && (await isInert(folder))) return false;
    note(await disarm(link).catch((error) => `${shown(folder)} ${DANGER}. Tell the user. ${messageOf(error)}`));
    return false;
  });
}
