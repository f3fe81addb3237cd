// The files of a workspace that need a person: those that git or Muster obeys, and those that hold credentials.
import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Host } from '../../app/feature.ts';
import { isInside, type Place, realPath } from '../files/paths.ts';
import { gitPaths } from '../git/git-paths.ts';

const OBEYED = [
  '.muster',
  '.mcp.json',
  '.vscode/mcp.json',
  '.claude/agents',
  '.claude/skills',
  '.opencode',
  '.github/agents',
  '.gemini/agents',
  '.flocks',
  '.agents/skills',
  '.astrion',
];

/** A path that cannot be followed, such as a loop of links, leads nowhere else. */
export function withDestination(path: string): string[] {
  try {
    return [path, realPath(path)];
  } catch {
    return [path];
  }
}

/** The links in a folder, down to `depth`: a role or skill is often kept elsewhere and linked in. */
function linksIn(folder: string, depth: number): string[] {
  if (depth === 0 || !existsSync(folder)) return [];
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isSymbolicLink() ? [path] : entry.isDirectory() ? linksIn(path, depth - 1) : [];
    });
  } catch {
    return [];
  }
}

/** Absolute paths that nothing may write unasked, each also by its real path. They need not exist, and may nest. */
export function protectedPaths(scope: { project: string; workspace: string }, host: Host): string[] {
  // Muster would start the MCP servers of a trusted workspace that lies within this one.
  const inner = host.settings().trusted.filter((folder) => isInside(scope.project, folder));
  const roots = [scope.project, scope.workspace].flatMap((root) => [
    root,
    ...inner.map((folder) => join(root, relative(scope.project, folder))),
  ]);
  const paths = [...new Set(roots)].flatMap((root) => [
    ...OBEYED.map((name) => join(root, name)).flatMap((path) => [path, ...linksIn(path, 2)]),
    ...gitPaths(root),
  ]);
  return [...new Set([...paths, ...host.ownFolders].flatMap(withDestination))];
}

/** A disk may ignore letter case and how accents are composed. */
const folded = (path: string): string => path.normalize().toUpperCase().toLowerCase();

/** The file tools have no business anywhere in `.git`, where a command may at least commit. */
export function isProtected({ file, name }: Place, scope: { project: string; workspace: string }, host: Host): boolean {
  // A checkout is kept in the data folder, which may itself be a protected `.muster`.
  const holdsCheckout = (path: string) => scope.workspace !== scope.project && isInside(path, scope.workspace);
  const covers = (path: string) => isInside(folded(path), folded(file)) && !holdsCheckout(path);
  return folded(name).split('/').includes('.git') || protectedPaths(scope, host).some(covers);
}

/** Where the user's attachments are kept. */
export const ATTACHMENTS = '.muster/attachments';

export { isSensitive } from '../files/sensitive.ts';

/** Asks git for what `isProtected` needs. */
export const preloadProtectedPaths = (
  scope: { project: string; workspace: string },
  host: Host,
): Promise<unknown> | undefined => void protectedPaths(scope, host);
