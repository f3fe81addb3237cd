// Finds where the programs on PATH are installed, since few of them run without the files around them.
import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { tryStat } from '../../files/paths.ts';
import { isSensitive } from '../../files/sensitive.ts';

/** What programs load. A folder that has none of these beside its `bin` holds settings and logins, as `~/.cargo` does. */
const LIBRARIES = ['lib', 'lib64', 'libexec'];
const PROGRAMS = /^(bin|sbin|condabin|shims)$/;
/** Nobody keeps a login in these, and they are large. */
const INSTALLED = /^(s?bin|shims|lib\w*|include|share|src|pkgs?|tests?|conda-meta)$/;
const LOGIN = /_auth|token|password|:\/\/[^/\s]*@|\/t\//i;

export interface Places {
  /** Commands see it anyway. */
  isSystem(path: string): boolean;
  /** A command may have written it, so a link there proves nothing. */
  isWritable(path: string): boolean;
  /** It holds the user's own files, so it is never shown whole. */
  isPersonal(folder: string): boolean;
}

const realPathOf = (path: string): string | undefined => unlessFails(() => realpathSync.native(path));
const entriesOf = (folder: string) => unlessFails(() => readdirSync(folder, { withFileTypes: true })) ?? [];

function isProgram(path: string): boolean {
  const stats = tryStat(path);
  return stats?.isFile() === true && (stats.mode & 0o111) !== 0 && !isSensitive(path);
}

function firstLinkIn(path: string): string | undefined {
  if (path === '/') return undefined;
  return firstLinkIn(dirname(path)) ?? (lstatSync(path).isSymbolicLink() ? path : undefined);
}

/** `path`, and what it becomes as each link is followed. A program may use any of these, so all must be there. */
export function routeOf(path: string, { isWritable }: Pick<Places, 'isWritable'>): string[] {
  const route = realPathOf(path) ? [path] : [];
  for (const step of route) {
    const link = firstLinkIn(step);
    if (link && isWritable(link)) return [];
    if (link) route.push(resolve(dirname(link), readlinkSync(link), relative(link, step)));
  }
  return route;
}

/** What in an installation is the user's own: logins, history, and whatever they have closed to other users. */
function secretsIn(folder: string, isShared: boolean, depth = 2): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const [{ name }, path] = [entry, join(folder, entry.name)];
    if (entry.isSymbolicLink()) return [];
    const isClosed = isShared && ((tryStat(path)?.mode ?? 0) & 0o004) === 0;
    if (isClosed || name === '.git') return [path];
    if (entry.isDirectory()) return depth > 1 && !INSTALLED.test(name) ? secretsIn(path, isShared, depth - 1) : [];
    const holdsLogin = name.endsWith('rc') && LOGIN.test(unlessFails(() => readFileSync(path, 'utf8')) ?? '');
    // A `.pem` that anyone may read is a certificate.
    return holdsLogin || (isSensitive(path) && !name.endsWith('.pem')) ? [path] : [];
  });
}

/**
 * What to show so that the programs in `folders` run, and what to hide within that. `searched` lists the folders whose
 * content decided it.
 */
export function findInstallations(folders: string[], places: Places) {
  const [shown, searched] = [new Set<string>(), new Set(folders)];
  const secrets = new Map<string, string[]>();

  /** Shows the installation that the programs in `folder` belong to, if they belong to one. */
  function showInstallation(folder: string): boolean {
    const packages = /^.*?\/node_modules(?=\/)/.exec(folder)?.[0];
    const root = packages ?? (PROGRAMS.test(basename(folder)) ? dirname(folder) : folder);
    const libraries = LIBRARIES.map((name) => join(root, name)).filter(tryStat);
    // A version manager keeps its versions beside its shims.
    if (!packages && libraries.length === 0 && basename(folder) !== 'shims') return false;
    if (places.isPersonal(root) || places.isWritable(root)) {
      for (const path of libraries) if (!places.isWritable(path) && root !== folder) shown.add(path);
      return false;
    }
    if (!shown.has(root) && !packages) secrets.set(root, secretsIn(root, ((tryStat(folder)?.mode ?? 0) & 0o004) !== 0));
    shown.add(root);
    // A virtual environment's `python` is a link to another installation.
    if (PROGRAMS.test(basename(folder))) searched.add(folder);
    return true;
  }

  function followLink(link: string): void {
    const target = realPathOf(link);
    if (!target || places.isSystem(target) || !isProgram(target)) return;
    for (const step of routeOf(link, places))
      if (!places.isSystem(step) && !showInstallation(dirname(step))) shown.add(step);
  }

  const read = new Set<string>();
  for (const folder of searched) {
    const route = routeOf(folder, places);
    const real = route.at(-1);
    const entries = real ? entriesOf(real) : [];
    if (!real || !entries.some(({ name }) => isProgram(join(real, name)))) continue;
    for (const step of route)
      if (!places.isSystem(step) && !showInstallation(step) && !places.isPersonal(step)) shown.add(step);
    if (read.has(real)) continue;
    read.add(real);
    for (const entry of entries) if (entry.isSymbolicLink()) followLink(join(real, entry.name));
  }
  return { shown: [...shown], searched: [...searched], secrets };
}
