// Decides which files in a tree are hidden from commands as credentials.
import { realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { LRUCache } from 'lru-cache';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { isFile, isInside, nameOf } from '../files/paths.ts';
import { blobIdOf } from '../git/blobs.ts';
import { trackedFiles } from '../git/git.ts';
import { repositoryOf } from '../git/repository.ts';
import { walk } from './walk.ts';

/** Each is a mount, and bubblewrap's time grows with the square of their number. */
const MAX_MASKS = 500;

/** A file whose content git has is not hidden: `git show` reveals it anyway, and hiding it would make `git add` fail. */
async function askGit(folder: string, files: string[], signal: AbortSignal): Promise<string[]> {
  const hidden = new Set(files.map((file) => relative(folder, file)));
  const pathspecs = [...hidden].map((name) => `:(literal)${name}`);
  for (const line of await trackedFiles(folder, ['--stage', '--', ...pathspecs], { asUser: true, signal })) {
    const [, id, name = ''] = /^\d+ (\w+) \d\t(.*)$/s.exec(nameOf(line)) ?? [];
    if (hidden.has(name) && id === (await readFile(join(folder, name)).then(blobIdOf, () => ''))) hidden.delete(name);
  }
  return [...hidden].map((name) => join(folder, name));
}

const answers = new LRUCache<string, { stamp: string; files: string[] }>({ max: 64 });

/** Git is asked again only when the files or its index have changed. */
async function notInGit(folder: string, files: string[], signal: AbortSignal): Promise<string[]> {
  const own = files.length > 0 && repositoryOf(folder)?.folders[0];
  if (!own) return [...new Set(files)];
  const changedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.ctimeMs;
  const stamp = JSON.stringify([...files, join(own, 'index')].map((path) => [path, changedAt(path)]));
  const last = answers.get(folder);
  const answer = last?.stamp === stamp ? last : { stamp, files: await askGit(folder, files, signal) };
  answers.set(folder, answer);
  return answer.files;
}

/** The real path of the file that `path` leads to, if it leads to one. */
const fileBehind = (path: string): string[] =>
  unlessFails(() => (isFile(path) ? [realpathSync.native(path)] : [])) ?? [];

/** If there are too many files to hide one by one, the deepest folder that holds most of them is hidden instead. */
function withinMaskLimit(top: string, paths: string[]): string[] {
  if (paths.length <= MAX_MASKS) return paths;
  const counts = new Map<string, number>();
  for (const path of paths)
    for (let folder = dirname(path); folder !== top; folder = dirname(folder))
      counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const most = [...counts.values()].reduce((a, b) => Math.max(a, b), 0);
  const [fullest] = [...counts]
    .flatMap(([folder, count]) => (count > Math.max(most / 2, 20) ? [folder] : []))
    .sort((a, b) => b.length - a.length);
  if (fullest) return withinMaskLimit(top, [fullest, ...paths.filter((path) => !isInside(fullest, path))]);
  throw new Error(
    `The sandbox can hide ${MAX_MASKS} .env and key files, and ${top} has more. Ask the user to move them into one folder, or use escalate.`,
  );
}

/** What a conversation remembers from one command to the next, so that no command can expose a path to a later one. */
export interface Memory {
  isFromCommand(path: string): boolean;
  isTeamsRepository(directory: string): Promise<boolean>;
  hidden: Set<string>;
}

/** The `.env` and key files in `top` that commands must not read, and the folders that have a `.git`. */
export async function survey(top: string, { hidden, isFromCommand }: Memory, signal: AbortSignal) {
  const found = await walk(top, signal);
  const notFromCommands = (paths: string[]): string[] => paths.filter((path) => !isFromCommand(path));
  const earlier = [...hidden].filter((path) => isInside(top, path));
  const targets = [...notFromCommands(found.links), ...earlier]
    .flatMap(fileBehind)
    .filter((path) => isInside(top, path));
  // A folder that cannot be searched may hold anything, so all of it is hidden.
  const hiddenFolders = found.closed.filter(
    (folder) => !isFromCommand(folder) || earlier.some((path) => isInside(folder, path)),
  );
  const files = [...notFromCommands(found.files), ...targets].filter(
    (path) => !hiddenFolders.some((folder) => isInside(folder, path)),
  );
  const secret = [...hiddenFolders, ...(await notInGit(top, files, signal))];
  for (const path of earlier) hidden.delete(path);
  for (const path of secret) hidden.add(path);
  return {
    sensitive: withinMaskLimit(top, secret),
    repositories: found.gits.map((path) => dirname(path)),
  };
}
