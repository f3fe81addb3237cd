// Installers write a project's absolute path into a few files: a Python environment's scripts and editable installs,
// and pnpm's scripts. Left alone, they would lead from a checkout to the project's code and dependencies.
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { readEntry, writeEntry } from '../files/entries.ts';
import { bytesOf, type Path, toPath } from '../files/paths.ts';
import { type Checkout, prefixOf } from './checkout.ts';
import { holdsDependencies, listFolder, sitePackagesOf } from './dependencies.ts';

const MAX_SCRIPT_BYTES = 2 ** 20;
const HOLDS_PATHS =
  /(\.pth|\.egg-link|editable[^/]*\.py|\/pyvenv\.cfg|\/\.pnpm-workspace-state[^/]*|\/(\.?bin)\/[^/]+)$/;

/** Matches each of these folders where a path begins with it. */
export function pathPattern(...folders: string[]): RegExp {
  const literals = folders.map((folder) => folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`(?<![\\w.~-])(${literals.join('|')})(?![\\w-]|\\.\\w)`, 'g');
}

/** Makes those files name `place`, which is where the next command finds the checkout: its `origin` or its `tree`. */
export async function relocate(checkout: Checkout, place: string): Promise<void> {
  const { tree, origin, source = origin, workspace, dependencies } = checkout;
  // The member may have made an environment of its own.
  const newer = listFolder(workspace, './').map((path) => `${prefixOf(checkout)}${path.slice(2)}/`);
  const folders = new Set([...dependencies, ...newer.filter((path) => holdsDependencies(tree, path))]);
  const candidates: Path[] = [...folders]
    .flatMap((folder) => [folder, `${folder}bin/`, `${folder}.bin/`, ...sitePackagesOf(tree, folder)])
    .flatMap((folder) => listFolder(tree, folder));
  const either = pathPattern(...[tree, origin, source].map(toPath));
  for (const path of candidates.filter((path) => HOLDS_PATHS.test(path))) {
    const entry = unlessFails(() => readEntry(tree, path, MAX_SCRIPT_BYTES));
    if (!entry || entry.bytes.includes(0)) continue;
    const bytes = bytesOf(entry.bytes.toString('latin1').replace(either, () => toPath(place)));
    if (!bytes.equals(entry.bytes)) await writeEntry(tree, path, { mode: entry.mode, bytes });
  }
}
