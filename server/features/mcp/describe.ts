// A workspace's servers as people are shown them, without their secrets.
import type { McpEntry, McpList, McpServer } from '../../../shared/api/mcp.ts';
import { hide } from './config/credentials.ts';
import { nameTools } from './names.ts';
import { type Server, serversOf, type View } from './registry.ts';
import { isReadOnly } from './tools/tools.ts';

/** Escapes what could hide a part of a command from whoever is asked to trust it. */
const quote = (word: string): string =>
  /^[\w@%+=:,./${}()-]+$/.test(word)
    ? word
    : JSON.stringify(word).replace(/[\p{Cc}\p{Cf}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);

function whatRuns({ command = '', args = [], env = {}, cwd, url, headers = {} }: McpEntry): string {
  if (url) return [url, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)].map(quote).join(' ');
  const words = [...Object.entries(env).map(([name, value]) => `${name}=${value}`), command, ...args];
  return `${cwd ? `cd ${quote(cwd)} && ` : ''}${words.map(quote).join(' ')}`;
}

export function describe(view: View, secrets: readonly string[]): McpList {
  function shown({ name, source, role, file, entry: written, connection, inactive, error }: Server): McpServer {
    const entry = hide(written, secrets);
    const tools = (connection ? nameTools(serversOf(view, role)) : [])
      .filter(({ server }) => server === name)
      .map(({ name, remote }) => ({ name, description: remote.description ?? '', readOnly: isReadOnly(remote) }));
    const state = inactive ?? connection?.state ?? 'idle';
    const { account } = connection?.target ?? {};
    const hasGrant = Boolean(account?.read().grant);
    // A server that has never asked for a sign-in may need none.
    const signedIn = hasGrant || account?.challenge ? hasGrant : undefined;
    const runs = whatRuns(entry);
    return { name, source, role, file, state, error: error ?? connection?.error, signedIn, runs, entry, tools };
  }
  return { ...view, servers: view.servers.map(shown) };
}
