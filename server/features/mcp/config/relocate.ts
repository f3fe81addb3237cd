// On a conversation's own branch, a server works in its checkout and not in the user's folder.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { McpEntry } from '../../../../shared/api/mcp.ts';
import type { Checkout } from '../../../workspace/checkouts/checkout.ts';
import { isInside, movePath, tryStat } from '../../../workspace/files/paths.ts';

const SCRIPT = /\.([cm]?[jt]s|py|rb|php|sh|jar|dll)$/;
const OPTION = /^(--?[\w-]+=)?(.*)$/s;

/** It runs outside the sandbox, so its program and scripts stay the user's. So does a file that the checkout lacks. */
export function relocateEntry(entry: McpEntry, { origin, tree }: Checkout): McpEntry {
  const { command, args, env, cwd = '' } = entry;
  if (!command) return entry;

  function relocate(word: string): string {
    const [, option = '', value = ''] = OPTION.exec(word) ?? [];
    const file = resolve(cwd, value);
    const isProjectsFile = isInside(origin, file) && tryStat(file)?.isFile();
    const stays = isProjectsFile && (SCRIPT.test(file) || !existsSync(movePath(file, origin, tree)));
    return option + (stays ? file : movePath(value, origin, tree));
  }
  return {
    ...entry,
    command: command.includes('/') ? resolve(cwd, command) : command,
    ...(args && { args: args.map(relocate) }),
    ...(env && { env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, relocate(value)])) }),
    cwd: movePath(cwd, origin, tree),
  };
}

/** A sandboxed command sees the checkout at the project's path, so an agent names files by that. */
export function relocateArguments(args: Record<string, unknown>, checkout: Checkout): Record<string, unknown> {
  function relocate(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(relocate);
    const isPath = typeof value === 'string' && !value.includes('\n');
    return isPath ? movePath(value, checkout.origin, checkout.tree) : value;
  }
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, relocate(value)]));
}
