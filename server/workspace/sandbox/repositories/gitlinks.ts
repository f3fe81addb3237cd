// The repositories that an index names. `git status` goes into each, and obeys its configuration and hooks.
import { isUtf8 } from 'node:buffer';
import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { mkdtemp, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { bytesOf, isFile, nameOf, type Path, toPath } from '../../files/paths.ts';
import { runGit } from '../../git/git.ts';
import { repositoryOf } from './repository.ts';

/** An editor or another command may have the index locked for a moment. */
const LOCK_WAITS = { count: 20, ms: 100 };
const GITLINK = '\x00160000 ';

/** An entry of the index in the git directory `owner`. Its `name` and `folder` are strings of bytes. */
export interface Gitlink {
  owner: string;
  name: Path;
  folder: Path;
}

export const entryAt = (path: Path) => unlessFails(() => lstatSync(bytesOf(path), { throwIfNoEntry: false }));

/** Whether it exists, with no link anywhere in its path. */
export const isRealPath = (path: Path): boolean =>
  unlessFails(() => realpathSync.native(bytesOf(path), 'latin1')) === path;

/** Git is shown an empty folder, so that it has no file to run a filter on. */
export async function removeGitlink({ owner, name }: Gitlink): Promise<void> {
  const empty = await mkdtemp(join(tmpdir(), 'muster-'));
  const place = ['-C', empty, `--git-dir=${owner}`, `--work-tree=${empty}`];
  const remove = (waits: number): Promise<unknown> =>
    runGit([...place, 'update-index', '--force-remove', '-z', '--stdin'], { input: `${name}\0` }).catch((error) =>
      waits > 0 ? sleep(LOCK_WAITS.ms).then(() => remove(waits - 1)) : Promise.reject(error),
    );
  await remove(LOCK_WAITS.count).finally(() => rmdir(empty));
}

const cache = new LRUCache<string, { stamp: string; names: Path[] }>({ max: 256 });

/** Git is asked again only when the index has changed. */
async function gitlinkNamesIn(owner: string): Promise<Path[]> {
  if (!isFile(join(owner, 'index'))) return [];
  const stamp = readdirSync(owner)
    .filter((name) => name === 'index' || name.startsWith('sharedindex.'))
    .map((name) => entryAt(toPath(join(owner, name))))
    .map((stats) => `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`)
    .join();
  const last = cache.get(owner);
  if (last?.stamp === stamp && isRealPath(toPath(join(owner, 'index')))) return last.names;
  const listing = await runGit([`--git-dir=${owner}`, '--work-tree=/', 'ls-files', '--stage', '-z']);
  const names = `\0${listing.toString('latin1')}`
    .split(GITLINK)
    .slice(1)
    .map((rest) => rest.slice(rest.indexOf('\t') + 1, `${rest}\0`.indexOf('\0')));
  cache.set(owner, { stamp, names });
  return names;
}

/** Whether its name has an empty, `.` or `..` part. Git never writes such a name, but would follow it out of the tree. */
export const leavesTree = ({ name }: Gitlink): boolean => /(^|\/)\.{0,2}(\/|$)/.test(name);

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
    for (const name of await gitlinkNamesIn(owner).catch(() => [])) {
      const link = { owner, name, folder: `${toPath(top)}/${name}` };
      const isRepository = leavesTree(link) || (entryAt(`${link.folder}/.git`) && isRealPath(link.folder));
      if (isRepository && (await enter(link)) && isUtf8(bytesOf(link.folder))) folders.add(nameOf(link.folder));
    }
  }
}
