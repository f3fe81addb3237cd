// Whether a repository has no hook or setting that makes git run a program. Anything unusual counts as unsafe.
import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bytesOf, nameOf, type Path } from '../../files/paths.ts';
import { runGit } from '../../git/git.ts';
import { entryAt, isRealPath, leavesTree, walkGitlinks } from './gitlinks.ts';

/** What `git init` and `git clone` write, and who the author is. */
export const HARMLESS = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol)',
    'extensions\\.objectformat',
    'user\\.(name|email)',
    'remote\\..+\\.(url|fetch|tagopt)',
    'branch\\..+\\.(remote|merge)',
    'submodule\\.(.+\\.)?(url|active)',
  ].join('|')})$`,
);

/** Undefined unless it is a regular file with no other hard link, through which it could be changed. */
const textOf = (file: Path): string | undefined =>
  entryAt(file)?.isFile() && entryAt(file)?.nlink === 1 ? readFileSync(bytesOf(file), 'latin1') : undefined;

/** Its own `.git`, or a submodule's folder in another `.git`. The file tools can write to neither. */
function gitDirectoryOf(folder: Path): Path | undefined {
  if (entryAt(`${folder}/.git`)?.isDirectory()) return `${folder}/.git`;
  const pointer = /^gitdir: ((?:\.\.\/)+\.git\/modules(?:\/[\w-][\w.-]*)+)\n$/.exec(
    textOf(`${folder}/.git`) ?? '',
  )?.[1];
  return pointer && isRealPath(resolve(folder, pointer)) ? resolve(folder, pointer) : undefined;
}

async function hasHarmlessConfiguration(folder: Path, own: Path): Promise<boolean> {
  if (textOf(`${own}/config`) === undefined) return false;
  const listing = await runGit(['config', '--file', nameOf(`${own}/config`), '--list', '--null']);
  return [...listing.toString('latin1').matchAll(/([^\n\0]+)\n?([^\0]*)\0/g)].every(([, key = '', value = '']) =>
    key === 'core.worktree' ? resolve(own, value) === folder && !/[^./][^/]*\/+\.\./.test(value) : HARMLESS.test(key),
  );
}

async function isHarmlessItself(folder: Path): Promise<boolean> {
  const own = isUtf8(bytesOf(folder)) && gitDirectoryOf(folder);
  if (!own) return false;
  const [hooks, common] = [`${own}/hooks`, `${own}/commondir`];
  const hasNoHooks =
    !entryAt(hooks) || (isRealPath(hooks) && readdirSync(bytesOf(hooks)).every((name) => name.endsWith('.sample')));
  // A placeholder leads back to the same directory.
  const standsAlone = !entryAt(common) || textOf(common) === '.\n';
  return hasNoHooks && standsAlone && (await hasHarmlessConfiguration(folder, own));
}

/** Also checks the repositories that its index names. */
export async function isHarmlessRepository(folder: Path): Promise<boolean> {
  let harmless = await isHarmlessItself(folder).catch(() => false);
  if (harmless)
    await walkGitlinks([nameOf(folder)], async (link) => {
      harmless &&= !leavesTree(link) && (await isHarmlessItself(link.folder).catch(() => false));
      return harmless;
    });
  return harmless;
}
