// Claude Code's permission rules, such as `Bash(npm run *)`, as Muster's own.
import { dirname, join } from 'node:path';
import type { WorkToolName } from '../../../shared/protocol/names.ts';
import type { ActionKind, Rule } from '../../../shared/protocol/rules.ts';
import { globOf } from '../../workspace/permissions/patterns.ts';
import { toolsDenied, toolsNamed } from '../roles/permissions/tool-names.ts';
import type { ClaudeSettings } from './claude-settings.ts';

type Effect = Rule['effect'];
type Target = Omit<Rule, 'effect'>;

/** The rule is well formed, but Muster has nothing to apply it to. */
export class Unsupported extends Error {}

export interface RuleOrigin extends Pick<ClaudeSettings, 'file' | 'scope'> {
  home: string;
}

const KINDS: Partial<Record<WorkToolName, ActionKind>> = {
  read_file: 'read',
  write_file: 'write',
  edit_file: 'write',
  run_command: 'command',
};
const NAMED_KINDS = new Map<string, ActionKind>([
  ['Agent', 'role'],
  ['Task', 'role'],
  ['Skill', 'skill'],
]);
const PARAMETER =
  /^(run_in_background|dangerouslyDisableSandbox|timeout|command|file_path|path|url|model|isolation)\s*:(?!\*$)/;
const OPERATOR = /[|&;<>`$]/;

function pathPattern(path: string, effect: Effect, { file, scope, home }: RuleOrigin): string {
  if (/^(!|\.\.\/)/.test(path)) throw new Unsupported('a path cannot start with ! or ../');
  if (path.startsWith('//')) return path.slice(1);
  if (path.startsWith('~/')) return join(globOf(home), path.slice(2));
  if (path.startsWith('/')) return scope === 'user' ? join(globOf(dirname(file)), path) : `.${path}`;
  // A lone folder's name is denied at any depth, and allowed only at the top.
  return effect !== 'allow' && /^[^/]+\/\*\*$/.test(path) && !path.startsWith('./') ? `**/${path}` : path;
}

function commandPattern(command: string, effect: Effect): string {
  if (effect === 'allow' && OPERATOR.test(command.replace(/'[^']*'|"[^"$`]*"/g, '')))
    throw new Unsupported('only a plain command can be allowed, with no operator or variable');
  return command.replace(/:\*$/, ' *');
}

function hostPattern(specifier: string): string {
  const [, host] = /^domain:\s*([\w.*-]+(?::\d+)?)$/.exec(specifier.toLowerCase()) ?? [];
  if (!host) throw new Error('it must have the form WebFetch(domain:example.com)');
  return host;
}

function mcpPattern(written: string, effect: Effect): string {
  const [, server = '', ...rest] = written.replace(/[^\w*-]/gu, '_').split('__');
  if (effect === 'allow' && server.includes('*')) throw new Unsupported('a rule that allows must name its server');
  return `mcp__${server}__${rest.join('__') || '*'}`;
}

function wholeTool(tool: WorkToolName, effect: Effect): Target[] {
  const kind = KINDS[tool];
  if (kind) return [{ kind, pattern: '*' }];
  if (effect !== 'allow') return [{ kind: 'mcp', pattern: tool }];
  return tool === 'web_fetch' ? [{ kind: 'host', pattern: '*' }] : [];
}

function partOfTool(tool: WorkToolName, specifier: string, effect: Effect, origin: RuleOrigin): Target[] {
  if (PARAMETER.test(specifier)) throw new Unsupported('Muster does not match a parameter by name');
  if (tool === 'run_command') return [{ kind: 'command', pattern: commandPattern(specifier, effect) }];
  if (tool === 'web_fetch' || tool === 'browser') return [{ kind: 'host', pattern: hostPattern(specifier) }];
  if (tool === 'web_search') throw new Unsupported('a search can only be ruled on as a whole');
  const pattern = pathPattern(specifier, effect, origin);
  const kind = KINDS[tool] ?? 'read';
  // What may not be read may not be overwritten either.
  const kinds: ActionKind[] = kind === 'read' && effect === 'deny' ? ['read', 'write'] : [kind];
  return kinds.map((kind) => ({ kind, pattern }));
}

/** No mode asks about a role or a skill, so there is nothing to allow. What follows a skill's name is its arguments. */
function byName(kind: ActionKind, specifier: string, effect: Effect): Target[] {
  if (PARAMETER.test(specifier)) throw new Unsupported('Muster does not match a parameter by name');
  const name = kind === 'skill' ? specifier.replace(/^\/|\s.*/gs, '') : specifier;
  // `NAME:*` is both a plugin's, and the older way to write `NAME *`.
  const patterns = new Set([name || '*', name.replace(/:\*$/, '') || '*']);
  return effect === 'allow' ? [] : [...patterns].map((pattern) => ({ kind, pattern }));
}

function targetsOf(written: string, effect: Effect, origin: RuleOrigin): Target[] {
  const [, name, specifier = ''] = /^([^\s()]+)(?:\((.*)\))?$/s.exec(written.trim()) ?? [];
  if (!name) throw new Error('it must have the form Tool or Tool(pattern)');
  const isWhole = /^\s*\*?\s*$/.test(specifier);
  if (name.startsWith('mcp__')) {
    if (!isWhole) throw new Unsupported('an MCP tool can only be ruled on as a whole');
    return [{ kind: 'mcp', pattern: mcpPattern(name, effect) }];
  }
  const namedKind = NAMED_KINDS.get(name);
  if (namedKind) return byName(namedKind, specifier.trim(), effect);
  if (effect === 'allow' && name.includes('*')) throw new Unsupported('a rule that allows must name its tool');
  // Its commands are not those of Bash, though a role that lists it gets run_command.
  const tools = name === 'PowerShell' ? [] : ((effect === 'allow' ? toolsNamed : toolsDenied)(name) ?? []);
  if (tools.length === 0) throw new Unsupported(`Muster has no tool ${name}`);
  if (!isWhole) return tools.flatMap((tool) => partOfTool(tool, specifier.trim(), effect, origin));
  const others = name === '*' ? (['mcp', 'role', 'skill'] as const).map((kind) => ({ kind, pattern: '*' })) : [];
  return [...tools.flatMap((tool) => wholeTool(tool, effect)), ...others];
}

/** Throws the cause if it cannot be read, or is `Unsupported`. */
export const translateRule = (written: string, effect: Effect, origin: RuleOrigin): Rule[] =>
  targetsOf(written, effect, origin).map((target) => ({ ...target, effect }));
