// The files in a folder that make something happen unasked. To guard one more, add it here.
import type { ContentKind } from '../../../shared/api/approved.ts';

/** What Muster's loaders read, in a workspace or in the home folder. */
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
  '.config/opencode',
  '.copilot/agents',
] as const;

/** A loader's list of places has this type, so that it cannot name one that is not guarded. */
export type ObeyedPath = `${(typeof OBEYED)[number]}${'' | `/${string}`}`;

/** Whether Muster would load this file, were a folder above it opened as a workspace. */
export const isObeyedAnywhere = (name: string): boolean => OBEYED.some((path) => `/${name}/`.includes(`/${path}/`));

/** What editors, other agents and hook managers run. `.envrc` is not here, because direnv asks for itself. */
const RUN_BY_OTHERS = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.claude/hooks',
  '.claude/commands',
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
];

/** Where the user's attachments are kept. */
export const ATTACHMENTS = '.muster/attachments';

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
  name === ATTACHMENTS ||
  (name === '.husky/_' && kind !== 'hook');
