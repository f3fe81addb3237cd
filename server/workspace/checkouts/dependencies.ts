// What package managers install in a project. A folder's path ends with a slash.
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { readEntry, statEntry } from '../files/entries.ts';
import { locate, type Path } from '../files/paths.ts';
import { CACHES, INSTALLED } from '../git/git.ts';

const FOLDERS = new Set([...INSTALLED, 'vendor', 'Pods', 'deps', '.bundle', '.pixi', '.yarn']);
/** An install writes these too, but they hold no packages. */
const SET_UP = /(\.egg-info|(^|\/)\.husky\/_)\/$/;
const MAX_MANIFEST_BYTES = 2 ** 20;

/** Whether an ignored folder holds dependencies. A Python environment may have any name. */
export const holdsDependencies = (root: string, path: Path): boolean =>
  FOLDERS.has(basename(path)) ||
  SET_UP.test(path) ||
  /(^|\/)\.yarn\/(cache|unplugged)\/$/.test(path) ||
  ['pyvenv.cfg', 'conda-meta'].some((name) => statEntry(root, path + name));

/** Tools make these again. TypeScript's would say that output which was not copied is up to date. */
export const isCache = (path: Path): boolean => CACHES.includes(basename(path)) || path.endsWith('.tsbuildinfo');

/** What a folder holds. Nothing if it is a link, which may lead anywhere. */
export function listFolder(root: string, folder: Path): Path[] {
  if (!statEntry(root, folder.slice(0, -1))?.isDirectory()) return [];
  return (unlessFails(() => readdirSync(locate(root, folder), 'latin1')) ?? []).map((name) => folder + name);
}

export const sitePackagesOf = (root: string, environment: Path): Path[] =>
  listFolder(root, `${environment}lib/`).map((python) => `${python}/site-packages/`);

const isVisible = (path: Path): boolean => !basename(path).startsWith('.');

function withVersion(root: string, path: Path): string {
  // pnpm's link to a package names its version.
  const link = unlessFails(() => readEntry(root, path, 0));
  const manifest = unlessFails(() => readEntry(root, `${path}/package.json`, MAX_MANIFEST_BYTES));
  const [, linked, declared] = /@(\d[\w.-]*)|"version"\s*:\s*"([\w.+-]+)"/.exec(`${(link ?? manifest)?.bytes}`) ?? [];
  const version = link ? linked : declared;
  return version ? `${path}@${version}` : path;
}

/** The packages in a folder of dependencies, each as its path and, where that is known, its version. */
export function packagesIn(root: string, folder: Path): string[] {
  if (basename(folder) === 'node_modules')
    return listFolder(root, folder)
      .flatMap((path) => (basename(path).startsWith('@') ? listFolder(root, `${path}/`) : [path]))
      .filter(isVisible)
      .map((path) => withVersion(root, path));
  if (statEntry(root, `${folder}pyvenv.cfg`))
    return sitePackagesOf(root, folder)
      .flatMap((packages) => listFolder(root, packages))
      .flatMap((path) => (path.endsWith('.dist-info') ? [folder + basename(path, '.dist-info')] : []));
  return SET_UP.test(folder) ? [] : listFolder(root, folder).filter(isVisible);
}
