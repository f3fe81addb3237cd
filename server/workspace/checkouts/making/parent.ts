// Reads a repository of the user's, for a checkout to branch from. Nothing that its configuration names is run.
import { join } from 'node:path';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { LINK, readEntry, statEntry } from '../../files/entries.ts';
import { nameOf, type Path } from '../../files/paths.ts';
import { MAX_STORED_BYTES } from '../../git/blobs.ts';
import { runGit } from '../../git/git.ts';
import type { Ref } from '../../git/ref-files.ts';
import { commonFolderOf, repositoryOf } from '../../git/repository.ts';
import { lendersOf } from '../../sandbox/repositories/lenders.ts';

const COPIED = ['config', 'shallow', 'info/exclude', 'info/attributes', 'info/sparse-checkout'];
/** These say how git turns a file into what it stores. */
const CONVERSIONS = '^core\\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|attributesfile)$';
/** How `git ls-files -v` marks a file as skipped, or as assumed unchanged. */
const SKIPPED_TAG = /[Sa-z]/;

interface Tracked {
  path: Path;
  mode: string;
  blob: string;
  /** A sparse checkout leaves it out, or the user hides their changes to it. */
  isSkipped: boolean;
}

export interface Parent {
  /** Its folder in the project's repository, with a closing slash. Empty for that repository itself. */
  path: Path;
  /** The git directory that has its objects and refs. */
  directory: string;
  /** Its folder of objects, and those that it borrows from. */
  objects: string[];
  /** Missing before the first commit. */
  head?: string;
  isSha1: boolean;
  refs: Ref[];
  tracked: Tracked[];
  /** Files of the git directory that a branch of it needs. */
  files: Map<Path, Buffer>;
  /** As options for git. */
  conversions: string[];
}

/** Undefined if the folder is not the top of a repository. */
export async function readParent(origin: string, path: Path, dataFolder: string): Promise<Parent | undefined> {
  const top = path ? join(origin, nameOf(path.slice(0, -1))) : origin;
  const found = unlessFails(() => repositoryOf(top));
  const [own, directory] = [found?.folders[0], found && commonFolderOf(found)];
  // A command may have made it, with links that lead to someone else's files.
  if (found?.top !== top || !directory || !statEntry(directory, 'objects')?.isDirectory()) return undefined;
  const files = new Map<Path, Buffer>();
  for (const name of COPIED) {
    const entry = readEntry(directory, name, MAX_STORED_BYTES);
    if (entry && entry.mode !== LINK) files.set(name, entry.bytes);
  }

  const ask = async (...args: string[]): Promise<string> =>
    (await runGit(['-C', top, `--git-dir=${own}`, ...args], { asUser: args[0] === 'config' })).toString('latin1');
  const [format, head, refs, index, conversions] = await Promise.all([
    ask('rev-parse', '--show-object-format').catch(() => undefined),
    ask('rev-parse', '--quiet', '--verify', 'HEAD').catch(() => undefined),
    ask('for-each-ref', '--format=%(objectname) %(refname) %(symref)').catch(() => ''),
    ask('ls-files', '--stage', '-v', '-z').catch(() => undefined),
    ask('config', '--get-regexp', CONVERSIONS).catch(() => ''),
  ]);
  if (format === undefined || index === undefined) return undefined;
  // A file in conflict is listed once for each side.
  const tracked = new Map<Path, Tracked>();
  for (const [, tag = '', mode = '', blob = '', name = ''] of index.matchAll(/(.) (\d+) (\w+) \d\t([^\0]+)\0/g))
    tracked.set(name, { path: name, mode, blob, isSkipped: SKIPPED_TAG.test(tag) });
  return {
    path,
    directory,
    objects: [join(directory, 'objects'), ...lendersOf(directory, dataFolder)],
    head: head?.trim(),
    isSha1: format.trim() === 'sha1',
    refs: [...refs.matchAll(/^(\w+) (refs\/(?:heads|tags|remotes|notes|replace)\/[^ ]+) (.+)?$/gm)].map(
      ([, id = '', name = '', target]) => ({ name, id, target }),
    ),
    tracked: [...tracked.values()],
    files,
    conversions: conversions.split('\n').flatMap((line) => (line ? ['-c', nameOf(line).replace(' ', '=')] : [])),
  };
}
