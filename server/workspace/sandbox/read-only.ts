// The few things in a workspace that a command may not change even for a moment, since they take effect at once.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import { linkOnDisk } from '../approved/files.ts';
import { follow } from '../approved/reach.ts';
import { isFile, realPath } from '../files/paths.ts';
import { gitPaths } from '../git/git-paths.ts';
import type { WorkingTree } from '../git/repository.ts';
import { mustersOwn } from '../permissions/protected.ts';

/** Its `.git` file, if that is no folder, and the files that its configuration includes. */
async function gitFilesOf({ top }: WorkingTree): Promise<string[]> {
  return [join(top, '.git'), ...(await gitPaths(top)).configuration].filter(isFile);
}

/** The links through which git finds these repositories, such as a `.git` that is one. */
export function linksTo(repositories: readonly WorkingTree[]): string[] {
  const links = new Set<string>();
  for (const { top } of repositories)
    follow(join(top, '.git'), (step) => {
      const target = linkOnDisk(step);
      if (target !== undefined) links.add(step);
      return target;
    });
  return [...links];
}

/** Real paths that exist. */
export async function readOnlyPaths(repositories: readonly WorkingTree[], host: Host): Promise<string[]> {
  const paths = [...(await Promise.all(repositories.map(gitFilesOf))).flat(), ...mustersOwn(host)];
  return [...new Set(paths.flatMap((path) => unlessFails(() => realPath(path)) ?? []))].filter(existsSync);
}
