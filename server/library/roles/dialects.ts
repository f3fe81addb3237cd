// Where Muster and other agent tools keep their roles, and which files there are roles.
import type { ObeyedPath } from '../../workspace/approved/sources.ts';
import type { Format } from '../loader/layer.ts';
import { flocksRole, type LoadedRole, markdownRole } from './role.ts';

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

export const ROLE_FORMAT: Format<LoadedRole> = {
  main: 'agent.yaml',
  companion: 'prompt.md',
  isItem: (name) => /^[^.].*\.md$/is.test(name) && !README.test(name),
  read: (file, text, prompt) => (prompt === undefined ? markdownRole(file, text) : flocksRole(file, text, prompt)),
};
