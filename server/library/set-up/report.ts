// The part of a workspace's set-up that no other feature reports: its definitions, and what Muster does not read.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { SetUpItem } from '../../../shared/api/library/set-up.ts';
import { isObject } from '../../../shared/util/is-object.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { isInside } from '../../workspace/files/paths.ts';
import { definitionKinds, openLibrary } from '../library.ts';
import { openClaudeSettings } from './claude-settings.ts';

/** The keys of Claude Code's settings that some feature reads and reports. */
const READ_KEYS =
  /^(\$schema|permissions(\.(allow|ask|deny))?|claudeMdExcludes|hooks|disableAllHooks|enabledPlugins|extraKnownMarketplaces|autoMemory(Enabled|Directory))$|mcp/i;

const ADVICE: Record<string, string> = {
  'permissions.defaultMode': 'choose the permission mode in Muster’s settings',
  'permissions.additionalDirectories': 'agents work only in the workspace',
  model: 'choose the model in Muster’s settings',
  sandbox: 'Muster has its own sandbox',
};

/** The notices which say that part of a role's file has no effect. */
export const LOSSES = ['unknown-tool', 'scoped-tool-withheld', 'unknown-model'];

const IMPORT_IT = 'Muster does not read it. Import what you need in AGENTS.md with @';
const NOT_READ = 'Muster does not read it';
const OTHER_TOOLS_FILES: [path: string, kind: SetUpItem['kind'], cause: string][] = [
  ['.cursorrules', 'instructions', IMPORT_IT],
  ['.cursor/rules', 'instructions', IMPORT_IT],
  ['.windsurfrules', 'instructions', IMPORT_IT],
  ['.clinerules', 'instructions', IMPORT_IT],
  ['.github/copilot-instructions.md', 'instructions', IMPORT_IT],
  ['.github/instructions', 'instructions', IMPORT_IT],
  ['.claude/output-styles', 'setting', NOT_READ],
  ['.codex/config.toml', 'setting', NOT_READ],
  ['.gemini/settings.json', 'setting', NOT_READ],
  ['.gemini/commands', 'command', NOT_READ],
  ['.cursor/hooks.json', 'hook', NOT_READ],
  ['.cursor/mcp.json', 'mcp', NOT_READ],
  ['opencode.json', 'setting', NOT_READ],
  ['opencode.jsonc', 'setting', NOT_READ],
  ['/etc/claude-code/managed-settings.json', 'setting', NOT_READ],
  ['/Library/Application Support/ClaudeCode/managed-settings.json', 'setting', NOT_READ],
];

function* definitions(host: Host, workspace: string): Generator<SetUpItem> {
  const { catalog, workflows } = host.use(openLibrary);
  const heldBack = workflows.heldBackIn(workspace);
  for (const { kind, list } of definitionKinds(host)) {
    const { items, refused } = list(workspace);
    const { builtIn } = host.foldersOf(`${kind}s`);
    for (const { name, file } of items)
      if (!isInside(builtIn, file) && !heldBack.some((one) => one.file === file))
        yield { kind, name, file, state: 'in-effect' };
    for (const { file, reason } of refused) yield { kind, name: basename(file), file, state: 'broken', cause: reason };
  }
  const { roles, needsTrust } = catalog.list(workspace);
  for (const { id, file, notices } of roles)
    for (const { code, message } of notices)
      if (LOSSES.includes(code)) yield { kind: 'role', name: id, file, state: 'unsupported', cause: message };
  for (const { role, file, source } of catalog.loaded(workspace)) {
    const cause = `These fields have no effect: ${source.unread.join(', ')}`;
    if (source.unread.length > 0) yield { kind: 'role', name: role.id, file, state: 'unsupported', cause };
  }
  for (const { id, file } of needsTrust) yield { kind: 'role', name: id, file, state: 'needs-trust' };
  for (const { name, file } of heldBack) yield { kind: 'workflow', name, file, state: 'needs-trust' };
}

function* settings(host: Host, workspace: string): Generator<SetUpItem> {
  for (const { file, values, fault } of host.use(openClaudeSettings)(workspace, true)) {
    if (fault) yield { kind: 'setting', name: basename(file), file, state: 'broken', cause: fault };
    const inner = isObject(values.permissions) ? Object.keys(values.permissions) : [];
    for (const name of [...Object.keys(values), ...inner.map((key) => `permissions.${key}`)]) {
      const cause = Object.hasOwn(ADVICE, name) ? ADVICE[name] : 'Muster has no such setting';
      if (!READ_KEYS.test(name)) yield { kind: 'setting', name, file, state: 'unsupported', cause };
    }
  }
}

function* otherToolsFiles(workspace: string): Generator<SetUpItem> {
  for (const [name, kind, cause] of OTHER_TOOLS_FILES) {
    const file = resolve(workspace, name);
    if (existsSync(file)) yield { kind, name, file, state: 'unsupported', cause };
  }
}

export const createSetUpReport = (host: Host): Feature => ({
  setUp: (workspace) => [...definitions(host, workspace), ...settings(host, workspace), ...otherToolsFiles(workspace)],
});
