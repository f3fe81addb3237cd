// A checkout is a folder with the member's copy of the project, and beside that a git directory which only Muster uses.
// The member has a repository of its own inside the copy. It may have planted anything there, so Muster never opens it.

import { constants, mkdirSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { copyFile, cp, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../../platform/system-errors.ts';
import { isFileOrLink, modeOf, statEntry } from '../files/entries.ts';
import { readJson, writeJson } from '../files/json-file.ts';
import { locate, nameOf, type Path } from '../files/paths.ts';
import { removeFolder } from '../files/remove-folder.ts';
import { isSensitive } from '../files/sensitive.ts';
import { MAX_STORED_BYTES } from '../git/blobs.ts';
import { CACHES, createGitDirectory, git, ignore, type Repository, trackedFiles } from '../git/git.ts';
import { addToIndex, commitIndex, isIndexable, scan } from '../git/git-index.ts';
import { holdsDependencies, linkDependencies } from './dependencies.ts';

const COPY_AT_ONCE = 16;

/** The index of its git directory is the base of the merge. */
export interface Checkout extends Repository {
  folder: string;
}

interface CheckoutInfo {
  /** When it was made. */
  at: string;
  /** The ignored or sensitive parts of the project that it does not have. */
  leftOut: Path[];
}

export const checkoutAt = (folder: string, project: string): Checkout => ({
  folder,
  directory: join(folder, 'base.git'),
  tree: join(folder, 'work', basename(project)).replace(/\/$/, ''),
});

/** It is written last, so a checkout without it is one that a crash left half made. */
export const infoOf = ({ folder }: Checkout): CheckoutInfo | undefined =>
  readJson(join(folder, 'facts.json'), undefined);

export const isCache = (path: Path): boolean => CACHES.includes(basename(path));

/** Whether a file or link was there to be copied. */
async function copyEntry(project: string, tree: string, path: Path): Promise<boolean> {
  try {
    const stats = statEntry(project, path);
    if (!isFileOrLink(stats) || !isIndexable(path, modeOf(stats))) return false;
    mkdirSync(locate(tree, dirname(path)), { recursive: true });
    if (stats.isFile()) await copyFile(locate(project, path), locate(tree, path), constants.COPYFILE_FICLONE);
    else symlinkSync(readlinkSync(locate(project, path), 'buffer'), locate(tree, path));
    return true;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'EACCES') return false;
    throw error;
  }
}

/** `hidden` are folders of the project, with a closing slash, that must not be copied. */
export async function makeCheckout(checkout: Checkout, project: string, hidden: readonly Path[]): Promise<void> {
  const { folder, directory, tree } = checkout;
  await removeFolder(folder);
  createGitDirectory(directory);
  mkdirSync(tree, { recursive: true });
  ignore(directory, hidden);
  const isShown = (path: Path): boolean => !hidden.some((folder) => path.startsWith(folder));

  const { changed, ignored } = await scan({ directory, tree: project });
  // The scan left entries for the project's nested repositories, which are plain folders in the copy.
  await rm(join(directory, 'index'), { force: true });
  const files = new Set((await trackedFiles(project)).filter(isShown));
  const [dependencies, leftOut]: [Path[], Path[]] = [[], []];
  // In the member's repository a secret could be read with git, and nobody would be asked.
  const take = (path: Path): unknown => (isSensitive(nameOf(path)) ? leftOut.push(path) : files.add(path));
  for (const path of changed.keys()) if (isShown(path) && !files.has(path)) take(path);
  for (const entry of ignored.filter((path) => isShown(path) && !files.has(path))) {
    const path = entry.replace(/\/$/, '');
    const isDirectory = path !== entry;
    if (isDirectory && holdsDependencies(path)) dependencies.push(path);
    else if (!isDirectory && (statEntry(project, path)?.size ?? 0) <= MAX_STORED_BYTES) take(path);
    else if (!isCache(path)) leftOut.push(entry);
  }

  async function copyOrForget(path: Path): Promise<void> {
    if (!(await copyEntry(project, tree, path))) files.delete(path);
  }
  const paths = [...files];
  for (let at = 0; at < paths.length; at += COPY_AT_ONCE)
    await Promise.all(paths.slice(at, at + COPY_AT_ONCE).map(copyOrForget));
  // A folder with tracked files in it is there already.
  const links = dependencies.filter((path) => !statEntry(tree, path));
  for (const path of links) {
    mkdirSync(locate(tree, dirname(path)), { recursive: true });
    linkDependencies(project, tree, path);
  }
  ignore(directory, links);

  await addToIndex(checkout, [...files]);
  await commitIndex(checkout, 'The project as it was when this checkout was made');
  await createMemberRepository(checkout);
  await writeJson(join(folder, 'facts.json'), { at: new Date().toISOString(), leftOut } satisfies CheckoutInfo);
}

/** The member's repository starts as a copy of the base, so that its status and diff show just what will be merged. */
async function createMemberRepository({ directory, tree }: Checkout): Promise<void> {
  const own = { directory: join(tree, '.git'), tree };
  await cp(directory, own.directory, { recursive: true, mode: constants.COPYFILE_FICLONE });
  await git(own, ['branch', 'isolated']);
  await writeFile(join(own.directory, 'HEAD'), 'ref: refs/heads/isolated\n');
  mkdirSync(join(own.directory, 'hooks'));
  writeFileSync(join(own.directory, 'config'), '[user]\nname = Muster\nemail = muster@localhost\n');
}
