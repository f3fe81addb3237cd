// What the user has committed needs no approval, so that a command can switch between their branches.
// That is safe because the team's commits are noted before they reach the user's repository.
import { join, relative } from 'node:path';
import { log } from '../../platform/log.ts';
import { nameOf, toPath } from '../files/paths.ts';
import { type Stamp, stampOf } from '../files/stamps.ts';
import { git } from '../git/git.ts';
import { repositoryOf, type WorkingTree } from '../git/repository.ts';
import type { GuardedFolder } from './guarded-folder.ts';
import { approve, type Change, isUnapproved } from './judge.ts';
import { kindOf } from './reach.ts';
import type { FolderRecord } from './record.ts';
import { isSame, NO_BLOB } from './versions.ts';

/** How far back to look for the commit that a switch began at. */
const RECENT_MOVES = 20;
const LOG = 'log --format= --raw -c --root -z --no-abbrev --no-renames --no-show-signature --full-history'.split(' ');

/** Answers are sets of "BLOB NAME". */
function historyOf({ top, folders: [directory = ''] }: WorkingTree, root: string) {
  const ask = (args: string[], lines: string[] = []): Promise<string> =>
    git(
      { directory, tree: top },
      ['--literal-pathspecs', '--no-replace-objects', '-c', 'log.follow=false', ...args],
      lines.map((line) => `${toPath(line)}\n`).join(''),
    );
  const pathOf = (name: string): string => relative(top, join(root, name)).replace(/[\r\n]/g, '?') || '.';

  return {
    recentCommits: async (): Promise<string[]> =>
      (await ask(['rev-list', '--walk-reflogs', `--max-count=${RECENT_MOVES}`, 'HEAD', '--'])).match(/\w+/g) ?? [],

    /** What these files hold in each of the commits. */
    async blobsAt(commits: string[], names: string[]): Promise<Set<string>> {
      const asked = names.flatMap((name) => commits.map((commit) => `${commit}:${pathOf(name)}`));
      const lines = (await ask(['cat-file', '--batch-check=%(objecttype) %(objectname)'], asked)).split('\n');
      const blobAt = (index: number): string => /^blob (\w+)$/.exec(lines[index] ?? '')?.[1] ?? NO_BLOB;
      return new Set(asked.map((_, index) => `${blobAt(index)} ${names[Math.floor(index / commits.length)]}`));
    },

    /** What was written at or below `names` by the commits that `options` and `tips` select. */
    async blobsWritten(options: string[], tips: string[], names: string[]): Promise<Set<string>> {
      if (names.length === 0) return new Set();
      const output = await ask(
        [...LOG, '--ignore-missing', '--stdin', ...options],
        [...tips, '--', ...names.map(pathOf)],
      );
      const edits = [...output.matchAll(/:[^\0]* (\w+) \w+\0([^\0]+)\0/g)];
      return new Set(
        edits.map(
          ([, blob = '', path = '']) => `${blob.replace(/^0+$/, NO_BLOB)} ${relative(root, join(top, nameOf(path)))}`,
        ),
      );
    },
  };
}

const nameInEntry = (entry: string): string => entry.slice(entry.indexOf(' ') + 1);

/** Notes what the team's commits write to guarded files: those up to `tips` that no ref has yet, or else all. */
export async function noteCommits(folder: GuardedFolder, tips?: string[]): Promise<void> {
  const repository = repositoryOf(folder.root);
  if (!repository) return;
  const { blobsWritten } = historyOf(repository, folder.root);
  const { reach, approved } = folder.record();
  const guarded = [...reach.tops.keys(), ...reach.ways.keys()];
  const written = await blobsWritten(tips ? ['--not', '--all'] : ['--all'], tips ?? [], guarded);
  const news = [...written].filter((entry) => {
    const name = nameInEntry(entry);
    return kindOf(reach, name) && !folder.contents.blobIds(approved.get(name)).some((id) => entry === `${id} ${name}`);
  });
  if (news.length === 0) return;
  // A revert or a rebase writes what the user had committed before.
  const known = await blobsWritten(['--all'], [], tips ? news.map(nameInEntry) : []);
  folder.update(({ unapproved }) => {
    for (const entry of news) if (!known.has(entry) || entry.startsWith(NO_BLOB)) unapproved.add(entry);
  });
}

/** Of these changes, those that need no approval, and those whose content is somewhere in the user's history. */
async function sortChanges(folder: GuardedFolder, repository: WorkingTree, changes: Change[]) {
  const { recentCommits, blobsAt, blobsWritten } = historyOf(repository, folder.root);
  const { approved, waiting, reach } = folder.record();
  const isAmong = (blobs: Set<string>, { name, version }: Change): boolean =>
    folder.contents.blobIds(version).some((blob) => blobs.has(`${blob} ${name}`));
  // The team's commits were not noted for a file that was out of reach.
  const known = changes.filter(({ name }) => waiting.get(name)?.origin !== 'unknown');
  const names = known.map(({ name }) => name);
  const [atHead, recent] = await Promise.all([
    blobsAt(['HEAD'], names),
    recentCommits().then((all) => blobsAt(all, names)),
  ]);
  // Otherwise the file has lost an edit of the user's that was never committed.
  const wasCommitted = ({ name }: Change) =>
    !approved.has(name) || isAmong(recent, { name, version: approved.get(name) });
  const switched = known.filter((change) => isAmong(atHead, change) && wasCommitted(change));

  const rest = changes.filter((change) => change.version && !switched.includes(change));
  const written = await blobsWritten(
    ['--all'],
    [],
    rest.map(({ name }) => name),
  );
  const older = rest.filter((change) => isAmong(written, change));
  // Putting back a hook of the user's own would spoil a merge, or a switch that is still under way.
  const hooks = older.filter((change) => known.includes(change) && kindOf(reach, change.name) === 'hook');
  return { passed: [...switched, ...hooks], older };
}

/** The state of the git directory when each record was last held against it. */
const consulted = new WeakMap<FolderRecord, Stamp>();

/** Approves what waits and is the user's own, and remembers the rest as the team's. Call it on a settled folder. */
export async function consultHistory(folder: GuardedFolder): Promise<void> {
  const { contents, root } = folder;
  const record = folder.record();
  const repository = record.isNewRepository ? undefined : repositoryOf(root);
  const stamp = stampOf(repository?.folders[0] ?? '');
  if (consulted.get(record) === stamp) return;
  const changes = [...record.waiting]
    .map(([name, { version }]) => ({ name, version }))
    .filter((change) => !isUnapproved(record, contents, change));
  if (changes.length > 0) {
    const sorted = repository && (await sortChanges(folder, repository, changes).catch(log.error));
    folder.update((next) => {
      for (const change of changes) {
        const held = next.waiting.get(change.name);
        if (!held || !isSame(held.version, change.version) || isUnapproved(next, contents, change)) continue;
        if (sorted?.passed.includes(change)) approve(next, contents, change);
        else if (change.version && !sorted?.older.includes(change))
          next.unapproved.add(`${contents.blobIds(change.version)[0]} ${change.name}`);
      }
    });
  }
  consulted.set(record, stamp);
}
