// An earlier release gave a checkout links to the project's dependencies, and a repository with no history. Once the
// checkout stands at the project's path those links would lead to themselves, so copies take their place.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { statEntry } from '../../files/entries.ts';
import { locate, type Path } from '../../files/paths.ts';
import { scan } from '../../git/git-index.ts';
import { type Facts, placesIn, writeFacts } from '../checkout.ts';
import { holdsDependencies } from '../dependencies.ts';
import { replaceLinks } from './copy.ts';

export async function upgradeCheckout(folder: string, project: string, { at, leftOut }: Facts): Promise<void> {
  const places = placesIn(folder, project, project);
  const { directory, tree } = places;

  /** The links at or below `path` that lead to the same path in the project. */
  function linksIn(path: Path): Path[] {
    const [stats, file] = [statEntry(tree, path), locate(tree, path)];
    if (stats?.isSymbolicLink()) return readlinkSync(file, 'buffer').equals(locate(project, path)) ? [path] : [];
    const holdsLinks = stats?.isDirectory() && /(^|\/)node_modules(\/(@[^/]+|\.bin))?$/.test(path);
    return holdsLinks ? readdirSync(file, 'latin1').flatMap((name) => linksIn(`${path}/${name}`)) : [];
  }
  const ignored = (await scan(places)).ignored.map((path) => path.replace(/\/?$/, '/'));
  const dependencies = ignored.filter((path) => holdsDependencies(project, path));
  const links = dependencies.flatMap((path) => linksIn(path.slice(0, -1)));
  await replaceLinks({ folder, origin: project, tree }, links);

  const repositories = [{ path: '', inherited: [readFileSync(join(directory, 'HEAD'), 'utf8').trim()] }];
  const branch = 'isolated';
  await writeFacts(folder, {
    at,
    leftOut,
    origin: project,
    branch,
    repositories,
    dependencies,
    lenders: [],
    ignoredCopies: [],
    large: [],
    packages: [],
  });
}
