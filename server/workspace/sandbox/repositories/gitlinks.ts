// The repositories that an index names. `git status` goes into each, and obeys its configuration and hooks.
import { isUtf8 } from 'node:buffer';
import { lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { mkdtemp, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { nameOf, type Path, toPath } from '../../files/entries.ts';
import { runGit } from '../../git/git.ts';
import { repositoryOf } from './repository.ts';

const MAX_INDEXES = 256;
/** An editor or another command may have the index locked for a moment. */
const LOCK_WAITS = { count: 20, ms: 100 };
const GITLINK = '\x00160000 ';
const NOTHING_RUNS = ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null'];

/** An entry of the index in the git directory `owner`. Its `name` and `folder` are strings of bytes. */
export interface Gitlink {
  owner: string;
  name: Path;
  folder: Path;
}

export const bytesOf = (path: Path): Buffer => Buffer.from(path, 'latin1');

export function entryAt(path: Path) {
  try {
    return lstatSync(bytesOf(path), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Whether it is there, and no link leads to it. */
export function isPlain(path: Path): boolean {
  try {
    return realpathSync.native(bytesOf(path), 'latin1') === path;
  } catch {
    return false;
  }
}

/** Git is shown an empty folder, so that it has no file to run a filter on. */
export async function removeGitlink({ owner, name }: Gitlink): Promise<void> {
  const empty = await mkdtemp(join(tmpdir(), 'muster-'));
  const place = ['-C', empty, `--git-dir=${owner}`, `--work-tree=${empty}`];
  const remove = (waits: number): Promise<unknown> =>
    runGit([...NOTHING_RUNS, ...place, 'update-index', '--force-remove', '-z', '--stdin'], `${name}\0`).catch(
      (error) => (waits > 0 ? sleep(LOCK_WAITS.ms).then(() => remove(waits - 1)) : Promise.reject(error)),
    );
  await remove(LOCK_WAITS.count).finally(() => rmdir(empty));
}

const known = new Map<string, { stamp: string; names: Path[] }>();

/** Git is asked again only when the index has changed. */
async function namesIn(owner: string): Promise<Path[]> {
  if (!statSync(join(owner, 'index'), { throwIfNoEntry: false })?.isFile()) return [];
  const stamp = readdirSync(owner)
    .filter((name) => name === 'index' || name.startsWith('sharedindex.'))
    .map((name) => entryAt(toPath(join(owner, name))))
    .map((stats) => `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`)
    .join();
  const last = known.get(owner);
  if (last?.stamp === stamp && isPlain(toPath(join(owner, 'index')))) return last.names;
  const listing = await runGit([...NOTHING_RUNS, `--git-dir=${owner}`, '--work-tree=/', 'ls-files', '--stage', '-z']);
  const names = `\0${listing.toString('latin1')}`
    .split(GITLINK)
    .slice(1)
    .map((rest) => rest.slice(rest.indexOf('\t') + 1, `${rest}\0`.indexOf('\0')));
  if (known.size >= MAX_INDEXES) known.clear();
  known.set(owner, { stamp, names });
  return names;
}

/** Git never writes such a name itself, but follows it. */
export const leadsOut = ({ name }: Gitlink): boolean => /(^|\/)\.{0,2}(\/|$)/.test(name);

/** Visits the gitlinks that have a repository, from those of `tops` down, and goes into those that `enter` allows. */
export async function walkGitlinks(
  tops: string[],
  enter: (link: Gitlink) => boolean | Promise<boolean>,
): Promise<void> {
  const folders = new Set(tops);
  for (const top of folders) {
    const repository = repositoryOf(top);
    const [owner] = repository?.top === top ? repository.folders : [];
    if (!owner) continue;
    // An index that git cannot read stops `git status` too.
    for (const name of await namesIn(owner).catch(() => [])) {
      const link = { owner, name, folder: `${toPath(top)}/${name}` };
      const counts = leadsOut(link) || (entryAt(`${link.folder}/.git`) && isPlain(link.folder));
      if (counts && (await enter(link)) && isUtf8(bytesOf(link.folder))) folders.add(nameOf(link.folder));
    }
  }
}
