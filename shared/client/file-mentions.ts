// Completing `@…` to a file of the workspace.
const MOST = 20;

/** The word after an `@` with which `text` ends, if it does. */
export const typedFile = (text: string): string | undefined => text.match(/(?:^|[\s(])@([^\s@]{0,200})$/)?.[1];

/** A path as a message has it. It has no `@`, which would be read as a member's name. */
export const asWord = (path: string): string => (/^[\p{L}\p{N}._/-]+$/u.test(path) ? path : `\`${path}\``);

/** The form in which paths and what is typed are compared. */
export const searchKey = (text: string): string => text.normalize().toLowerCase();

function hasInOrder(key: string, typed: string): boolean {
  let next = 0;
  for (let index = 0; index < typed.length; index++) {
    next = key.indexOf(typed.charAt(index), next) + 1;
    if (next === 0) return false;
  }
  return true;
}

/** Lower is better: at the start of the file's name, within that name, within the path, or only letter by letter. */
function rankOf(key: string, typed: string): number | undefined {
  const found = key.lastIndexOf(typed);
  if (found < 0) return hasInOrder(key, typed) ? 3 : undefined;
  const name = key.lastIndexOf('/') + 1;
  if (key.startsWith(typed, name)) return 0;
  return found >= name ? 1 : 2;
}

/**
 * The paths that `query` most likely means, best first, and the shorter of equals first. `keys` has the `searchKey` of
 * each path. `isOffered` is asked only about the few that would make the list.
 */
export function bestFiles(
  query: string,
  paths: readonly string[],
  keys: readonly string[] = paths.map(searchKey),
  isOffered: (path: string) => boolean = () => true,
): string[] {
  const typed = searchKey(query).replace(/^\.\//, '');
  const best: { path: string; rank: number }[] = [];
  const compare = (path: string, rank: number, other: (typeof best)[number]): number =>
    rank - other.rank || path.length - other.path.length || (path < other.path ? -1 : 1);
  paths.forEach((path, index) => {
    const rank = rankOf(keys[index] ?? '', typed);
    const worst = best[MOST - 1];
    if (rank === undefined || (worst && compare(path, rank, worst) > 0) || !isOffered(path)) return;
    best.push({ path, rank });
    best.sort((a, b) => compare(a.path, a.rank, b)).splice(MOST);
  });
  return best.map(({ path }) => path);
}
