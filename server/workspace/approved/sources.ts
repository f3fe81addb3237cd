// The files in a folder that make something happen unasked. To guard one more, add it here.
import { join } from 'node:path';
import type { ContentKind } from '../../../shared/api/approved.ts';
import { isFolder } from '../files/paths.ts';
import { linkOnDisk } from './files.ts';
import type { FolderRecord } from './record.ts';

/** What Muster's loaders read, in a workspace or in the home folder. */
const OBEYED = [
  '.muster',
  '.mcp.json',
  '.vscode/mcp.json',
  '.claude/agents',
  '.claude/skills',
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.claude/hooks',
  '.claude/commands',
  '.opencode',
  '.github/agents',
  '.gemini/agents',
  '.flocks',
  '.agents/skills',
  '.astrion',
  '.config/opencode',
  '.copilot/agents',
] as const;

/** A loader's list of places has this type, so that it cannot name one that is not guarded. */
export type ObeyedPath = `${(typeof OBEYED)[number]}${'' | `/${string}`}`;

/** Whether the file would count in some folder above it, which may become a workspace or hold a repository of its own. */
export const countsAtAnyDepth = (name: string): boolean =>
  [...OBEYED, '.husky'].some((path) => `/${name}/`.includes(`/${path}/`));

/** What editors, other agents and hook managers run. `.envrc` is not here, because direnv asks for itself. */
const RUN_BY_OTHERS = [
  '.codex/config.toml',
  '.cursor/hooks.json',
  '.cursor/mcp.json',
  '.gemini/settings.json',
  '.vscode/settings.json',
  '.vscode/tasks.json',
  'opencode.json',
  'opencode.jsonc',
  '.husky',
  '.pre-commit-config.yaml',
  'lefthook.yml',
  // It says where Git LFS sends files.
  '.lfsconfig',
];

/** Where version 0.1.0 kept uploads. Those that are still there are no definitions. */
const OLD_ATTACHMENTS = '.muster/attachments';

/** A file or folder to guard. Its path is absolute, or relative to the guarded folder. */
export interface Source {
  path: string;
  kind: ContentKind;
}

export const sourcesOf = (kind: ContentKind, paths: readonly string[]): Source[] =>
  paths.map((path) => ({ path, kind }));

export const SOURCES = [...sourcesOf('muster', OBEYED), ...sourcesOf('program', RUN_BY_OTHERS)];

/** What is made by installing or running things. Muster never loads it, and `.husky/_` matters only once git runs it. */
export const isPassedOver = (name: string, kind: ContentKind): boolean =>
  /(^|\/)(\.git|node_modules|__pycache__|\.venv|\.DS_Store|\.muster-[^/]*\.tmp)$|^\.git\/.*\.sample$/.test(name) ||
  name === OLD_ATTACHMENTS ||
  (name === '.husky/_' && kind !== 'hook');

/** A new repository's settings and hooks are guarded for as long as they are the team's. */
export function repositorySources({ root, isNewRepository, waiting }: FolderRecord): Source[] {
  if (!isNewRepository && ![...waiting.keys()].some((name) => /^\.git(\/|$)/.test(name))) return [];
  const own = join(root, '.git');
  const isPointer = linkOnDisk(own) !== undefined || !isFolder(own);
  return sourcesOf(
    'program',
    isPointer ? ['.git'] : ['.git/config', '.git/config.worktree', '.git/commondir', '.git/hooks'],
  );
}
