// A workspace may be a subfolder of its repository. Commands cannot write the other files, so their git skips them, as
// in a sparse checkout. When it switches to a commit in which they differ, Muster brings them up to date.

import { join, relative } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { readEntry, removeEmptyParents, statEntry, writeEntry } from '../files/entries.ts';
import { bytesOf, isInside, nameOf, nameSome, type Path, toPath } from '../files/paths.ts';
import { blobIdOf, MAX_STORED_BYTES } from '../git/blobs.ts';
import { ignorePatternOf } from '../git/git.ts';
import { indexedAs } from '../git/git-index.ts';
import { type Change, contentOf, isGitlink, type Staged } from './index-file.ts';
import type { Pair, Worktree } from './pair.ts';

export const isOutside = ({ workspace }: Pair, { tree }: Worktree, path: Path): boolean =>
  tree !== undefined && workspace.startsWith(`${tree}/`) && !isInside(workspace, join(tree, nameOf(path)));

/** The pattern of the files that commands work with, if that is not all of them. */
export function sparsePatternOf({ workspace }: Pair, { tree }: Worktree): string | undefined {
  return tree && workspace.startsWith(`${tree}/`)
    ? ignorePatternOf(`${toPath(relative(tree, workspace))}/`)
    : undefined;
}

/** The trees of the user's latest commits that the copy's HEAD is or builds on, as the index would list them. */
async function usersVersions({ seen }: Pair, { real, copy }: Worktree): Promise<Map<Path, string>[]> {
  const known = Object.values(seen.refs).filter((value) => !value.startsWith('ref: '));
  const [head = ''] = await copy.lines(['rev-parse', '--verify', 'HEAD']);
  const teams = new Set([
    ...seen.teams,
    ...(await real.lines(['rev-list', '--stdin'], [head, ...known.map((id) => `^${id}`)])),
  ]);
  const commits = new Set([head]);
  for (const id of commits)
    if (teams.has(id)) for (const parent of await real.lines(['rev-parse', `${id}^@`])) commits.add(parent);

  const listings = [...commits].filter((id) => !teams.has(id)).map((id) => real.git(['ls-tree', '-r', '-z', id]));
  return (await Promise.all(listings)).map((listing) => {
    const records = [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)];
    return new Map(records.map(([, mode, id, path = '']) => [path, `${mode} ${id} 0`]));
  });
}

function isOnDisk(tree: string, path: Path, staged?: Staged): boolean {
  if (!staged) return !statEntry(tree, path);
  const entry = unlessFails(() => readEntry(tree, path, MAX_STORED_BYTES));
  return Boolean(entry && contentOf(staged).includes(blobIdOf(entry.bytes)));
}

/** It writes only what the user's own commits hold, and only over files that git can give back. */
export async function updateOutside(pair: Pair, worktree: Worktree, changes: readonly Change[]): Promise<void> {
  const { real, tree = '' } = worktree;
  const stale = changes.filter(
    ({ path, to }) => isOutside(pair, worktree, path) && !isGitlink(to) && !isOnDisk(tree, path, to),
  );
  if (stale.length === 0) return;
  const versions = await usersVersions(pair, worktree).catch(() => []);
  const left: Path[] = [];
  for (const { path, from, to } of stale.toSorted((a, b) => Number(Boolean(a.to)) - Number(Boolean(b.to)))) {
    const isUsers = versions.some((version) => (version.get(path) ?? '') === contentOf(to));
    if (!isUsers || !isOnDisk(tree, path, from)) left.push(path);
    else if (to) {
      const [mode = '', id = ''] = contentOf(to).split(' ');
      await writeEntry(tree, path, {
        mode: indexedAs(mode, id).mode,
        bytes: bytesOf(await real.git(['cat-file', 'blob', id])),
      });
    } else {
      await writeEntry(tree, path, null);
      removeEmptyParents(tree, path, () => true);
    }
  }
  if (left.length > 0)
    pair.note(
      `Outside the workspace, git now has other versions of these files than the disk has: ${nameSome(left)}. Tell the user.`,
    );
}
