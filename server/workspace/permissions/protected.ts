// The files that git, Muster or another program takes commands or settings from. Writing one needs a person's approval.
import { join } from 'node:path';
import type { Host } from '../../app/feature.ts';
import type { Scope } from '../../team/tool.ts';
import { openApprovedContent } from '../approved/approved-content.ts';
import { countsAtAnyDepth } from '../approved/sources.ts';
import { isInside, type Place, pathsIn, tryRealPath } from '../files/paths.ts';
import { gitPaths } from '../git/git-paths.ts';

type Folders = Pick<Scope, 'project' | 'workspace'>;

/** The real paths of Muster's own folders, and of what the user's links lead to, as when roles are kept in a repository. */
export function mustersOwn({ ownFolders, dataFolder, use }: Host): string[] {
  const entries = ['', 'roles', 'skills', 'workflows'].flatMap((name) => pathsIn(join(dataFolder, name)));
  return [
    ...ownFolders.map(tryRealPath),
    ...entries.map(tryRealPath).filter((path) => !isInside(dataFolder, path)),
    ...use(openApprovedContent).linkedOutOfHome(),
  ];
}

/** The real paths where a change would take effect at once, without waiting for approval. They need not exist. */
export async function protectedPaths({ project }: Folders, host: Host): Promise<string[]> {
  const { directory, configuration } = await gitPaths(project);
  return [...[directory, ...configuration].map(tryRealPath), ...mustersOwn(host)];
}

/** A disk may ignore letter case and how accents are composed. */
const foldCase = (path: string): string => path.normalize().toUpperCase().toLowerCase();

/** For the file tools. All of `.git` is closed to them, although a command may commit. */
export async function isProtected({ file, name }: Place, scope: Folders, host: Host): Promise<boolean> {
  const { project, workspace } = scope;
  if (foldCase(name).split('/').includes('.git')) return true;
  // What a member writes in its checkout waits for approval once it is merged.
  if (workspace !== project) return false;
  if (countsAtAnyDepth(foldCase(name))) return true;
  const paths = [
    ...(await host.use(openApprovedContent).guardedPaths(project)),
    ...(await protectedPaths(scope, host)),
  ];
  return paths.some((path) => isInside(foldCase(path), foldCase(file)));
}
