// Where a plugin or a marketplace comes from: a folder, or one commit of a git repository.
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { expandHome, realPath, tryStat } from '../../workspace/files/paths.ts';
import { createGitDirectory, GitError, git, runGit } from '../../workspace/git/git.ts';

interface GitSource {
  url: string;
  /** A branch, a tag or a whole commit id. By default the repository's main branch. */
  ref?: string;
}

export type Source = GitSource | { folder: string };

/** A source's files on this machine. */
export interface Fetched {
  /** A real path. */
  folder: string;
  /** The source as it may be shown and stored, without any password. */
  source: string;
  commit?: string;
}

const REMOTE = /^((https?|ssh|git):\/\/|\w[\w.-]*@[\w.-]+:)/;
const ON_GITHUB = /^\w[\w-]*\/\w[\w.-]*$/;

export const isRemote = (url: string): boolean => REMOTE.test(url);

/** Spells out `OWNER/REPO`. */
export const urlOf = (written: string): string =>
  ON_GITHUB.test(written) ? `https://github.com/${written.replace(/\.git$/, '')}.git` : written;

export const withoutPassword = (text: string): string => text.replace(/(https?:\/\/)[^/\s]*@/g, '$1');

/** Reads a folder's path, relative to `base`, or else `URL#REF`. */
export function parseSource(text: string, base: string): Source {
  const folder = resolve(base, expandHome(text));
  if (tryStat(folder)?.isDirectory()) return { folder };
  const [written = '', ref] = text.split('#');
  const url = urlOf(written);
  if (isRemote(url) || url.startsWith('file://')) return { url, ref: ref || undefined };
  throw new Refusal('invalid', `${withoutPassword(text)} is neither a folder nor a git URL.`);
}

function causeOf(error: unknown): string {
  const fatal = error instanceof GitError && /^fatal: (.*)/m.exec(error.result?.stderr ?? '');
  return withoutPassword(fatal ? (fatal[1] ?? '') : messageOf(error));
}

/** `scratch` is a new folder for a repository's files. Nothing that the repository holds is run. */
export async function fetchSource(from: Source, scratch: string): Promise<Fetched> {
  if ('folder' in from) return { folder: realPath(from.folder), source: from.folder };
  const { url, ref = 'HEAD' } = from;
  const source = withoutPassword(url);
  const repository = { directory: join(scratch, 'git'), tree: join(scratch, 'tree') };
  createGitDirectory(repository.directory);
  mkdirSync(repository.tree);
  try {
    // Only the fetch sees the user's configuration, for their credentials and proxy. The checkout must run no filter.
    await runGit([`--git-dir=${repository.directory}`, 'fetch', '--quiet', '--depth=1', '--no-tags', '--', url, ref], {
      asUser: true,
      env: { LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file' },
    });
    const commit = (await git(repository, ['rev-parse', 'FETCH_HEAD^{commit}'])).trim();
    await git(repository, ['read-tree', '--reset', '-u', commit]);
    return { folder: repository.tree, source, commit };
  } catch (error) {
    throw new Refusal('invalid', `${source} could not be fetched: ${causeOf(error)}`);
  }
}
