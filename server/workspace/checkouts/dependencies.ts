// A checkout links to the project's installed dependencies, since a copy could take minutes.
import { mkdirSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { statEntry } from '../files/entries.ts';
import { locate, type Path } from '../files/paths.ts';
import { INSTALLED } from '../git/git.ts';

const FOLDERS = new Set([...INSTALLED, 'venv', 'env', 'vendor', 'Pods', 'deps']);
/** Tools write to these, so each checkout makes its own. */
const CACHE = /^\.(cache|vite.*|tmp|package-lock\.json)$/;

/** Whether an ignored folder holds dependencies. */
export const holdsDependencies = (path: Path): boolean => FOLDERS.has(basename(path));

/**
 * node_modules becomes a real folder with a link for each package, so that the member can add packages and tools can
 * keep caches there. A link is copied as it is, so a monorepo's own packages lead to the checkout's sources.
 */
export function linkDependencies(project: string, tree: string, path: Path): void {
  const [source, target] = [locate(project, path), locate(tree, path)];
  const stats = statEntry(project, path);
  if (stats?.isSymbolicLink()) symlinkSync(readlinkSync(source, 'buffer'), target);
  else if (stats?.isDirectory() && /(^|\/)node_modules(\/(@[^/]+|\.bin))?$/.test(path)) {
    mkdirSync(target);
    for (const name of readdirSync(source, 'latin1'))
      if (!CACHE.test(name)) linkDependencies(project, tree, `${path}/${name}`);
  } else symlinkSync(source, target);
}

/** The packages in a checkout's folder of dependencies that are not links, or the folder if all of it is new. */
export function installedIn(tree: string, path: Path): Path[] {
  if (!statEntry(tree, path)?.isDirectory()) return [];
  if (!/(^|\/)node_modules(\/@[^/]+)?$/.test(path)) return [path];
  return readdirSync(locate(tree, path), 'latin1')
    .filter((name) => !CACHE.test(name) && name !== '.bin')
    .flatMap((name) => installedIn(tree, `${path}/${name}`));
}
