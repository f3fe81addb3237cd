// Finds the files of one kind under some folders.
import { basename, resolve, sep } from 'node:path';
import type { RoleList } from '../../../shared/api/conversations.ts';
import type { Files } from '../../workspace/approved/files.ts';
import type { Stamp } from '../../workspace/files/stamps.ts';
import { causeOf } from './files.ts';

const MAX_PATHS = 20_000;
/** Everything beside one of these belongs to that role, skill or workflow. */
const MAIN_FILES = ['agent.yaml', 'SKILL.md', 'WORKFLOW.md'] as const;

export type RefusedFile = RoleList['refused'][number];
export type Stamps = Map<string, Stamp>;

export interface Layout {
  /** The file that makes its folder one item. */
  main?: (typeof MAIN_FILES)[number];
  /** A file beside it that is read with it. */
  companion?: string;
  /** Whether a file of this name is an item by itself. */
  isItem?(name: string): boolean;
}

export interface Found {
  file: string;
  companion?: string;
  /** The folder, of those walked, that it was found under. */
  root: string;
}

/** With every path that the result depends on, stamped before it was read. */
export interface Walk {
  found: (Found | RefusedFile)[];
  /** The folders in which a new item can appear. */
  folders: Stamps;
  files: Stamps;
}

export function walk(roots: readonly string[], layout: Layout, dotFolders: boolean, source: Files): Walk {
  const { stampOf, isFolder, realPath, list } = source;
  const { found, folders, files }: Walk = { found: [], folders: new Map(), files: new Map() };
  const realPaths = new Set<string>();
  let pathsLeft = 0;

  function stamp(file: string): string {
    files.set(file, stampOf(file));
    return file;
  }

  /** Visits each real path only once, since links may lead to one place twice, or in a circle. */
  function visitOnce(path: string, known: string | undefined, visit: (real: string) => void): void {
    try {
      const real = known ?? realPath(path);
      if (realPaths.has(real)) return;
      realPaths.add(real);
      visit(real);
    } catch (error) {
      found.push({ file: path, reason: causeOf(error) });
    }
  }

  function enter(folder: string, real: string, root: string): void {
    folders.set(folder, stampOf(folder));
    const entries = list(folder).sort((a, b) => (a.name < b.name ? -1 : 1));
    const mains = MAIN_FILES.filter((main) => entries.some(({ name }) => name === main));
    if (layout.main && mains.length > 0) {
      const stampBeside = (name: string): string => stamp(folder + sep + name);
      if (mains.includes(layout.main))
        found.push({
          file: stampBeside(layout.main),
          companion: layout.companion && stampBeside(layout.companion),
          root,
        });
      else mains.forEach(stampBeside);
      if (!roots.includes(folder)) folders.delete(folder);
      return;
    }

    for (const entry of entries) {
      const { name, isLink } = entry;
      if (name === '.git' || name === 'node_modules' || (name.startsWith('.') && !dotFolders)) continue;
      if (--pathsLeft < 0) return;
      const path = folder + sep + name;
      if (isLink) stamp(path);
      const known = isLink ? undefined : real + sep + name;
      if (isLink ? isFolder(path) : entry.isFolder) visitOnce(path, known, (inner) => enter(path, inner, root));
      else if (layout.isItem?.(name)) visitOnce(path, known, () => found.push({ file: stamp(path), root }));
    }
  }

  for (const root of roots.map((folder) => resolve(folder))) {
    folders.set(root, stampOf(root));
    if (folders.get(root) === 'missing') continue;
    pathsLeft = MAX_PATHS;
    // A plugin's manifest may name single files.
    const isItem = layout.isItem?.(basename(root)) && !isFolder(root);
    visitOnce(root, undefined, (real) => (isItem ? found.push({ file: stamp(root), root }) : enter(root, real, root)));
    if (pathsLeft < 0) found.push({ file: root, reason: `only its first ${MAX_PATHS} files and folders were read` });
  }
  return { found, folders, files };
}
