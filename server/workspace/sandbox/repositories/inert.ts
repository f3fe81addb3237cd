// Whether git runs nothing that a repository names. Whatever is unusual counts against it.
import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { nameOf, type Path } from '../../files/entries.ts';
import { runGit } from '../../git/git.ts';
import { bytesOf, entryAt, isPlain, leadsOut, walkGitlinks } from './gitlinks.ts';

/** What `git init` and `git clone` write, and who the author is. */
const HARMLESS = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol)',
    'extensions\\.objectformat',
    'user\\.(name|email)',
    'remote\\..+\\.(url|fetch|tagopt)',
    'branch\\..+\\.(remote|merge)',
    'submodule\\.(.+\\.)?(url|active)',
  ].join('|')})$`,
);

/** A file with one name, so that nothing can change it by another. */
const textOf = (file: Path): string | undefined =>
  entryAt(file)?.isFile() && entryAt(file)?.nlink === 1 ? readFileSync(bytesOf(file), 'latin1') : undefined;

/** Its own `.git`, or a submodule's place in another, which is as closed to the file tools. */
function gitDirectoryOf(folder: Path): Path | undefined {
  if (entryAt(`${folder}/.git`)?.isDirectory()) return `${folder}/.git`;
  const pointer = /^gitdir: ((?:\.\.\/)+\.git\/modules(?:\/[\w-][\w.-]*)+)\n$/.exec(
    textOf(`${folder}/.git`) ?? '',
  )?.[1];
  return pointer && isPlain(resolve(folder, pointer)) ? resolve(folder, pointer) : undefined;
}

async function hasHarmlessConfiguration(folder: Path, own: Path): Promise<boolean> {
  if (textOf(`${own}/config`) === undefined) return false;
  const listing = await runGit(['config', '--file', nameOf(`${own}/config`), '--list', '--null']);
  return [...listing.toString('latin1').matchAll(/([^\n\0]+)\n?([^\0]*)\0/g)].every(([, key = '', value = '']) =>
    key === 'core.worktree' ? resolve(own, value) === folder && !/[^./][^/]*\/+\.\./.test(value) : HARMLESS.test(key),
  );
}

async function isInertItself(folder: Path): Promise<boolean> {
  try {
    const own = isUtf8(bytesOf(folder)) && gitDirectoryOf(folder);
    if (!own) return false;
    const [hooks, common] = [`${own}/hooks`, `${own}/commondir`];
    const hasNoHooks =
      !entryAt(hooks) || (isPlain(hooks) && readdirSync(bytesOf(hooks)).every((name) => name.endsWith('.sample')));
    // A placeholder leads back to the same directory.
    const standsAlone = !entryAt(common) || textOf(common) === '.\n';
    return hasNoHooks && standsAlone && (await hasHarmlessConfiguration(folder, own));
  } catch {
    return false;
  }
}

/** With the repositories that its own index names. */
export async function isInert(folder: Path): Promise<boolean> {
  let inert = await isInertItself(folder);
  if (inert)
    await walkGitlinks([nameOf(folder)], async (link) => {
      inert &&= !leadsOut(link) && (await isInertItself(link.folder));
      return inert;
    });
  return inert;
}
