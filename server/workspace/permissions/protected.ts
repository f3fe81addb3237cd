// The files that git or Muster takes commands or settings from. Writing one needs a person's approval.
import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import type { Scope } from '../../team/tool.ts';
import { openApprovedContent } from '../approved/approved-content.ts';
import { isObeyedAnywhere } from '../approved/sources.ts';
import { isInside, type Place, realPath } from '../files/paths.ts';
import { gitPaths } from '../git/git-paths.ts';

type Folders = Pick<Scope, 'project' | 'workspace'>;

const CONFIGURATION = [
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

/** A path, and where its links lead. */
export const withRealPath = (path: string): string[] => [path, unlessFails(() => realPath(path)) ?? path];

/** The links in a folder, down to `depth`: a role or skill is often kept elsewhere and linked in. */
function linksIn(folder: string, depth: number): string[] {
  if (depth === 0 || !existsSync(folder)) return [];
  const entries = unlessFails(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return [path];
    return entry.isDirectory() ? linksIn(path, depth - 1) : [];
  });
}

/** The project, the agent's checkout, and each trusted workspace within them, whose MCP servers Muster would start. */
function rootsOf({ project, workspace }: Folders, host: Host): string[] {
  const trusted = host.settings().trusted.filter((folder) => isInside(project, folder));
  const inner = trusted.map((folder) => relative(project, folder));
  return [...new Set([project, workspace].flatMap((root) => [root, ...inner.map((path) => join(root, path))]))];
}

function listProtected(roots: string[], ofGit: string[], host: Host): string[] {
  const ofMuster = roots.flatMap((root) => CONFIGURATION.map((name) => join(root, name)));
  const links = ofMuster.flatMap((path) => linksIn(path, 2));
  return [...new Set([...ofMuster, ...links, ...ofGit, ...host.ownFolders].flatMap(withRealPath))];
}

/** Absolute paths that nothing may write unasked, each also by its real path. They need not exist, and may nest. */
export async function protectedPaths(scope: Folders, host: Host): Promise<string[]> {
  const roots = rootsOf(scope, host);
  return listProtected(roots, (await Promise.all(roots.map(gitPaths))).flat(), host);
}

/** A disk may ignore letter case and how accents are composed. */
const foldCase = (path: string): string => path.normalize().toUpperCase().toLowerCase();

/** For the file tools. All of `.git` is closed to them, although a command may commit. */
export async function isProtected(
  { file, name }: Place,
  { project, workspace }: Folders,
  host: Host,
): Promise<boolean> {
  if (foldCase(name).split('/').includes('.git')) return true;
  // What a member writes in its checkout waits for approval once it is merged.
  if (workspace !== project) return false;
  if (isObeyedAnywhere(name.toLowerCase())) return true;
  const { rootsAround, guardedPaths } = host.use(openApprovedContent);
  const ofGit = await Promise.all(
    rootsAround(project)
      .filter((root) => isInside(project, root))
      .map(gitPaths),
  );
  const paths = [...guardedPaths(project), ...[...ofGit.flat(), ...host.ownFolders].flatMap(withRealPath)];
  return paths.some((path) => isInside(foldCase(path), foldCase(file)));
}

export { ATTACHMENTS } from '../approved/sources.ts';
