// How the terminal and the page sum up a plugin. It imports only types, so that the page loads no schemas.

import type { PluginDetails } from './plugins.ts';
import type { SetUpItem } from './set-up.ts';

/** Its version and where it came from, in one line. */
export const originOf = ({ version, source, commit }: PluginDetails): string =>
  [version, source && `from ${source}`, commit && `at ${commit.slice(0, 12)}`].filter(Boolean).join(' ');

/** The kinds of item that a plugin adds, and what the owner should know of each. */
export const PLUGIN_PARTS: { kind: SetUpItem['kind']; title: string; note?: string }[] = [
  { kind: 'mcp', title: 'MCP servers', note: 'They run outside the sandbox, with all your rights.' },
  { kind: 'hook', title: 'Hooks', note: 'They run in the sandbox, in every workspace.' },
  { kind: 'command', title: 'Commands' },
  { kind: 'permission', title: 'Permission rules', note: 'They allow calls unasked, once you start that command.' },
  { kind: 'skill', title: 'Skills' },
  { kind: 'role', title: 'Roles' },
];

/** What has no effect or is broken, with the names of all the items that share a cause. */
export function shortfallsOf({ items }: PluginDetails): { names: string; cause: string; isBroken: boolean }[] {
  const causes = new Set(items.flatMap(({ cause }) => cause ?? []));
  return [...causes].map((cause) => {
    const affected = items.filter((item) => item.cause === cause);
    const names = affected.map(({ kind, name, file }) => (kind === 'plugin' ? file : name));
    return { names: [...new Set(names)].join(', '), cause, isBroken: affected[0]?.state === 'broken' };
  });
}
