// Where Muster and other agent tools keep their roles, and which files there are roles.
import type { ObeyedPath } from '../../workspace/approved/sources.ts';
import type { Format } from '../loader/layer.ts';
import type { InPlugin } from '../loader/library.ts';
import { variablesOf, withVariables } from '../plugins/installed.ts';
import { flocksRole, type LoadedRole, markdownRole, toRole } from './role.ts';

export const IN_WORKSPACE: ObeyedPath[] = [
  '.muster/roles',
  '.claude/agents',
  '.opencode/agents',
  '.opencode/agent',
  '.github/agents',
  '.gemini/agents',
  '.flocks/plugins/agents',
];

export const IN_HOME: ObeyedPath[] = [
  '.claude/agents',
  '.config/opencode/agents',
  '.config/opencode/agent',
  '.copilot/agents',
  '.gemini/agents',
  '.flocks/plugins/agents',
];

const README = /^readme([._][a-z]{2}([-_][a-z]+)?)?\.md$/i;

export const isMarkdownItem = (name: string): boolean => /^[^.].*\.md$/is.test(name) && !README.test(name);

export const ROLE_FORMAT: Format<LoadedRole> = {
  main: 'agent.yaml',
  companion: 'prompt.md',
  isItem: isMarkdownItem,
  read: (file, text, { companion: prompt }) =>
    prompt === undefined ? markdownRole(file, text) : flocksRole(file, text, prompt),
};

/** As in Claude Code, a plugin's agent cannot bring these, since they would run more than its installation showed. */
const NOT_FROM_PLUGINS = ['hooks', 'mcpServers', 'permissionMode'] as const;

export const ROLES_IN_PLUGIN: InPlugin<LoadedRole> = {
  kind: 'roles',
  adopt({ file, source, role }, plugin) {
    const fields = { ...source.fields, id: `${plugin.name}:${role.id}`, name: role.name };
    const dropped = NOT_FROM_PLUGINS.filter((field) => fields[field] !== undefined);
    for (const field of dropped) delete fields[field];
    const adopted = toRole(file, { ...source, fields, body: withVariables(source.body, variablesOf(plugin)) });
    const notices = dropped.map((field) => ({ code: 'unsupported', message: `A plugin's agent cannot set ${field}` }));
    return { ...adopted, notices: [...adopted.notices, ...notices] };
  },
};
