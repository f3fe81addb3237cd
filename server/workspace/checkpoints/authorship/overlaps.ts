// Nested workspaces have separate checkpoints, so a change that one finds may come from work in the other.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Neighbours } from '../../../platform/data/neighbours.ts';
import { readJson } from '../../files/json-file.ts';
import { isInside, pathsIn } from '../../files/paths.ts';
import { loadWindows, windowsFile } from '../windows.ts';
import { claimedPaths, writesFolder } from '../writes.ts';

/** The workspace whose checkpoints a directory holds, or nothing while that is being made. */
export const treeOf = (directory: string): string => readJson(join(directory, 'workspace.json'), '');

export function createOverlaps(folder: string, neighbours: Neighbours) {
  const trees = new Map<string, string>();

  const hasWorkedSince = (directory: string, time: number): boolean =>
    [windowsFile(directory), writesFolder(directory)].some(
      (path) => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= time,
    ) ||
    claimedPaths(directory, neighbours).size > 0 ||
    loadWindows(directory).some(({ server = '' }) => neighbours.isAlive(server));

  /** Whether any server has worked since `time` in a workspace that holds `tree`, or lies in it. */
  return (tree: string, time: number): boolean =>
    pathsIn(folder).some((directory) => {
      const other = trees.get(directory) || treeOf(directory);
      trees.set(directory, other);
      const overlaps = other && other !== tree && (isInside(tree, other) || isInside(other, tree));
      return overlaps && hasWorkedSince(directory, time);
    });
}
