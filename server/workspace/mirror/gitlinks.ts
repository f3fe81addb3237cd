// A gitlink is an index's entry for a nested repository. `git status` goes into that repository, and runs the programs
// that its configuration names. So wherever a command could put a repository of its own, the gitlink is "parked": it
// is marked assume-unchanged in the user's index, which keeps git out.

import { join, relative, resolve } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { readEntry, statEntry } from '../files/entries.ts';
import { isInside, nameOf, nameSome, type Path } from '../files/paths.ts';
import { GITLINK_MODE } from '../git/git-index.ts';
import { type Edit, editIndex, listIndex, parseEntries, readIndex, replaceIndex } from './index-file.ts';
import type { Pair, Worktree } from './pair.ts';
import type { Side } from './side.ts';
import { untilChanged } from './stamps.ts';

/** How an index stores a gitlink's mode, and the mark of an index that keeps its entries in another file. */
const SIGNS = [Buffer.from([0, 0, 0xe0, 0]), Buffer.from('link\0')];

/** Whether each gitlink is marked assume-unchanged, by its path. */
export const gitlinksOf = (side: Side): Promise<Map<Path, boolean>> =>
  untilChanged(
    side,
    'gitlinks',
    () => ['index'],
    async () => {
      const bytes = readIndex(side)?.bytes;
      // Most repositories have none, and that can be seen without starting git.
      if (!SIGNS.some((sign) => bytes?.includes(sign))) return new Map();
      const records = (await listIndex(side)).split('\0').filter((record) => record.startsWith(GITLINK_MODE, 2));
      const gitlinks = [...parseEntries(records.join('\0'))];
      return new Map(gitlinks.map(([path, { isAssumedUnchanged }]) => [path, isAssumedUnchanged]));
    },
  );

/** Records that these gitlinks are marked by Muster, and not by the user. */
export function park({ seen }: Pair, { real }: Worktree, paths: readonly Path[]): void {
  seen.parked[real.path] = [...new Set([...(seen.parked[real.path] ?? []), ...paths])];
}

async function edit({ scratch }: Pair, { real }: Worktree, change: Edit): Promise<void> {
  for (let index = readIndex(real); index; index = readIndex(real)) {
    const bytes = await editIndex(real, scratch, index.bytes, [change]);
    if (await replaceIndex(real, index.stamp, { ...index, bytes })) return;
  }
}

/** Parks the gitlinks whose folders commands can write, other than the `covered` ones, whose `.git` they cannot. */
export async function parkExposed(
  pair: Pair,
  worktree: Worktree,
  covered: ReadonlySet<string>,
  save: () => Promise<void>,
) {
  const { real, tree } = worktree;
  if (!tree) return;
  const isExposed = (folder: string) => isInside(pair.workspace, folder) && !covered.has(folder);
  const gitlinks = [...(await gitlinksOf(real))];
  const exposed = gitlinks.flatMap(([path, isMarked]) =>
    !isMarked && isExposed(join(tree, nameOf(path))) ? [path] : [],
  );
  if (exposed.length === 0) return;
  park(pair, worktree, exposed);
  await save();
  await edit(pair, worktree, ['--assume-unchanged', exposed]);
}

/** What is in a gitlink's folder. A `submodule` has its git directory in the user's, which no command can write. */
function kindOf({ real, tree = '' }: Worktree, path: Path): 'empty' | 'submodule' | 'other' {
  const stats = statEntry(tree, path);
  if (!stats?.isDirectory()) return stats ? 'other' : 'empty';
  if (!statEntry(tree, `${path}/.git`)) return 'empty';
  const pointer = unlessFails(() => readEntry(tree, `${path}/.git`, 4096))?.bytes.toString();
  const folder = join(tree, nameOf(path));
  const target = resolve(folder, pointer?.slice('gitdir: '.length, -1) ?? '');
  // Any other spelling could lead elsewhere through a link.
  const isPlain = pointer === `gitdir: ${relative(folder, target)}\n`;
  return isPlain && isInside(join(real.folder, 'modules'), target) ? 'submodule' : 'other';
}

/** Lets git back into the parked gitlinks that are safe. No command may be running. Says whether `seen` has changed. */
export async function unparkSafe(pair: Pair, worktree: Worktree, evenEmpty: boolean): Promise<boolean> {
  const { real, tree } = worktree;
  const parked = pair.seen.parked[real.path] ?? [];
  if (parked.length === 0 || !tree) return false;
  const gitlinks = await gitlinksOf(real);
  const ofKind = (kind: string): Path[] =>
    parked.filter((path) => gitlinks.get(path) && kindOf(worktree, path) === kind);
  const [empty, others] = [ofKind('empty'), ofKind('other')];
  const safe = [...ofKind('submodule'), ...(evenEmpty ? empty : [])];
  if (safe.length > 0) await edit(pair, worktree, ['--no-assume-unchanged', safe]);
  if (others.length > 0)
    pair.note(
      `The user's git status will not look inside ${nameSome(others)}, since a repository's settings can run programs. They can allow it with git update-index --no-assume-unchanged.`,
    );
  // From now on the others are the user's to unmark.
  const left = evenEmpty ? [] : empty;
  pair.seen.parked[real.path] = left;
  return left.length < parked.length;
}
