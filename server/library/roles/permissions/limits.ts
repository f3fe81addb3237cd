// Each field that speaks of tools is a limit: a list of statements, in which the last match wins.

import { type Fields, splitNames } from '../../loader/fields.ts';
import type { Written } from './patterns.ts';
import { mcpPattern, toolsDenied, toolsNamed } from './tool-names.ts';

export type Statement = NonNullable<Fields['permissions']>[number] & Written;

const ALLOW_ALL: Statement = { action: '*', resource: '*', effect: 'allow' };

function toStatement(entry: string, effect: Statement['effect']): Statement {
  const [, action = entry, resource = '*'] = /^([^(]*)\((.*)\)$/s.exec(entry) ?? [];
  return { action: action.trim(), resource: resource.trim(), effect };
}

/** Spaces separate names too, but prose such as "all except Bash" must grant nothing. */
export function fromList(list: string, effect: 'allow' | 'deny'): Statement[] {
  return splitNames(list).flatMap((entry) => {
    const words = (entry.match(/(?:\s?\([^()]*\)|\S)+/g) ?? []).map((word) => toStatement(word, effect));
    const whole = toStatement(entry, effect);
    if (effect === 'deny') return toolsDenied(whole.action) && whole.resource === '*' ? [whole] : words;
    const allAreTools = words.every(({ action }) => toolsNamed(action) ?? mcpPattern(action));
    return allAreTools && !toolsNamed(entry) ? words : [whole];
  });
}

/** A map that turns tools on lists them. One that only turns tools off leaves the rest. */
function fromMap(map: Record<string, boolean>): Statement[] {
  const all = Object.entries(map).map(([name, on]) => ({
    ...toStatement(name, on ? 'allow' : 'deny'),
    opencode: true,
  }));
  const on = all.filter(({ effect }) => effect === 'allow');
  const off = all.filter(({ effect }) => effect === 'deny');
  if (on.length === 0 && off.length > 0) return [ALLOW_ALL, ...off];
  return [...on, ...off.filter(({ action }) => action !== '*')];
}

/** In a permission, `edit` stands for every way of changing a file. */
const fromPermission = (permission: Statement): Statement[] =>
  (/^edit$/i.test(permission.action) ? ['edit', 'write'] : [permission.action]).map((action) => ({
    ...permission,
    action,
    opencode: true,
  }));

/** A list of tools also grants the role's own MCP servers, unless it picks among their tools. */
function withServers(list: Statement[], servers: Fields['mcpServers'] = []): Statement[] {
  const names = servers.flatMap((item) => (typeof item === 'string' ? item : Object.keys(item)));
  const prefixes = names.map((name) => `mcp__${name.replace(/[^\w-]/gu, '_')}__`.toLowerCase());
  const isPickedFrom = (prefix: string): boolean =>
    list.some(({ action, effect }) => effect === 'allow' && mcpPattern(action)?.toLowerCase().startsWith(prefix));
  const whole = prefixes.filter((prefix) => !isPickedFrom(prefix));
  return [...whole.map((prefix) => toStatement(`${prefix}*`, 'allow')), ...list];
}

export function limitsOf({ tools, allowedTools, disallowedTools, permissions, mcpServers }: Fields): Statement[][] {
  const lists = [tools, allowedTools].filter((list) => list !== undefined);
  return [
    ...lists.map((list) => withServers(typeof list === 'string' ? fromList(list, 'allow') : fromMap(list), mcpServers)),
    [ALLOW_ALL, ...(permissions ?? []).flatMap(fromPermission)],
    [ALLOW_ALL, ...fromList(disallowedTools ?? '', 'deny')],
  ];
}
