// The servers of each workspace, as the files and settings are now.
import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { McpEntry, McpList, McpServer } from '../../../shared/api/mcp.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import { sameItems } from '../../library/loader/layer.ts';
import { type ClaudeSettings, openClaudeSettings } from '../../library/set-up/claude-settings.ts';
import { type Checkout, teamCheckoutOf } from '../../workspace/checkouts/checkout.ts';
import { checkName } from './config/config.ts';
import { credentialsIn } from './config/credentials.ts';
import { readEntry } from './config/entry.ts';
import { relocateEntry } from './config/relocate.ts';
import { followSources, type Source } from './config/sources.ts';
import { fillVariables } from './config/variables.ts';
import { Connection } from './connection/connection.ts';
import { Account } from './sign-in/account.ts';

/** While a server runs, how soon it stops once its entry or its permission is gone. */
const CHECK_MS = 2000;

/** It has either a `connection`, or in `inactive` the reason why not. */
export interface Server extends Pick<McpServer, 'name' | 'source' | 'role' | 'file' | 'entry' | 'error'> {
  connection?: Connection;
  inactive?: McpServer['state'];
}

export interface View extends Omit<McpList, 'servers'> {
  servers: Server[];
}

export type Registry = ReturnType<typeof createRegistry>;

/** The servers that the agents of a role could have. Its own take the place of any others of their names. */
export function serversOf({ servers }: View, role = ''): Server[] {
  const own = servers.filter((server) => server.role && sameName(server.role, role));
  const isReplaced = (shared: Server) => own.some(({ name, connection }) => connection && name === shared.name);
  return [...own, ...servers.filter((server) => !server.role && !isReplaced(server))];
}

/** A server such as the official one for files lets its roots replace the folders that the user gave it. */
function takesRoots({ roots, args = [], cwd = '' }: McpEntry): boolean {
  const isFolder = (word: string) => word !== '' && unlessFails(() => statSync(resolve(cwd, word)).isDirectory());
  return roots ?? !args.some(isFolder);
}

/** With a key of its own, a refusal means that the key is wrong. */
const maySignIn = (entry: McpEntry): boolean => Boolean(entry.oauth) || credentialsIn(entry).length === 0;

const turnedOffIn = (settings: readonly ClaudeSettings[]): unknown[] =>
  settings.flatMap(({ values }) => values.disabledMcpjsonServers);

export function createRegistry(host: Host) {
  const userFile = join(host.dataFolder, 'mcp.json');
  const sourcesOf = followSources(host, userFile);
  const workspaces = new Map<string, { inputs: unknown[]; view: View }>();
  const connections = new Map<string, Connection>();
  /** By conversation, the servers that its client has lent it. */
  const lent = new Map<string, Server[]>();
  /** By conversation: for each connection that it cannot share, the one that takes its place. */
  const twinsIn = new Map<string, Map<Connection, Connection>>();
  /** It only grows, because a secret that was removed may still be in a file or an error. */
  const secrets = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function connectionFor(name: string, written: McpEntry, from: Source, project: string): Partial<Server> {
    const isMusterSecret = (value: string) => !secrets.has(value) && host.secrets().includes(value);
    const folders = { workspaceFolder: project, CLAUDE_PROJECT_DIR: project, ...from.variables };
    const filled = fillVariables(written, folders, isMusterSecret);
    for (const secret of filled.secrets) secrets.add(secret);
    if (filled.fault) return { inactive: 'failed', error: filled.fault };
    // A folder's `node_modules` or `.npmrc` can change which program an entry runs, so only a trusted one is used.
    const runsInWorkspace = from.source !== 'user' && host.trusts(project);
    const cwd = resolve(runsInWorkspace ? project : homedir(), filled.entry.cwd ?? '');
    const entry = { ...filled.entry, cwd, ...(from.variables && { env: { ...from.variables, ...filled.entry.env } }) };
    return { connection: connectionTo(from.file, name, entry, project, from.variables?.CLAUDE_PLUGIN_DATA) };
  }

  function connectionTo(file: string, name: string, entry: McpEntry, project: string, ownFolder?: string): Connection {
    const digest = hash('sha256', JSON.stringify([file, name, entry])).slice(0, 32);
    const root = takesRoots(entry) ? project : undefined;
    const key = `${digest} ${root}`;
    const account = () =>
      entry.url && maySignIn(entry) ? new Account(host.dataFolder, entry.url, entry.oauth, secrets) : undefined;
    const connection =
      connections.get(key) ?? new Connection(host, digest, { entry, root, ownFolder, account: account() });
    connections.set(key, connection);
    return connection;
  }

  /** A conversation has a connection of its own if the server is to work in its checkout, or asks questions. */
  function asUsedIn(conversation: string, server: Server, checkout?: Checkout): Server {
    const { connection } = server;
    if (!connection) return server;
    const { key, target } = connection;
    const wanted = checkout
      ? { ...target, entry: relocateEntry(target.entry, checkout), root: target.root && checkout.workspace }
      : target;
    if (connection.isOpenTo(conversation) && isDeepStrictEqual(wanted, target)) return server;
    const twins = twinsIn.get(conversation) ?? new Map<Connection, Connection>();
    const twin = twins.get(connection) ?? new Connection(host, key, wanted);
    twinsIn.set(conversation, twins.set(connection, twin));
    connections.set(`${key} ${target.root} ${conversation}`, twin);
    return { ...server, connection: twin };
  }

  /** Its client has filled in any variables. A fault is the agents' to hear of, as with a server that does not start. */
  function lentServer(name: string, given: McpEntry, project: string): Server {
    const server: Server = { name, source: 'user', file: '', entry: given };
    for (const secret of credentialsIn(given)) secrets.add(secret);
    try {
      checkName(name);
      const entry = readEntry(given);
      return {
        ...server,
        connection: connectionTo('', name, { ...entry, cwd: resolve(project, entry.cwd ?? '') }, project),
      };
    } catch (error) {
      return { ...server, inactive: 'failed', error: messageOf(error) };
    }
  }

  function assemble(workspace: string, sources: Source[], turnedOff: unknown[]): View {
    const trusted = host.trusts(workspace);
    const { enabled } = host.settings().mcp;
    const taken = new Set<string>();
    const servers = sources.flatMap((from) =>
      [...from.entries].map(([name, entry]): Server => {
        const { source, role, file } = from;
        const server: Server = { name, source, role, file, entry };
        const isTurnedOff = file === join(workspace, '.mcp.json') && turnedOff.includes(name);
        const isOn = enabled && entry.enabled !== false && !isTurnedOff;
        // An untrusted workspace's file may neither read the environment nor shadow one of the user's servers.
        if (from.untrusted || (source === 'workspace' && !trusted))
          return { ...server, inactive: isOn ? 'needs-trust' : 'disabled' };
        // Even a server that stays off has secrets to redact, which this finds.
        const connected = connectionFor(name, entry, from, workspace);
        const place = JSON.stringify([role, name]);
        if (taken.has(place)) return { ...server, inactive: 'shadowed' };
        taken.add(place);
        return isOn ? { ...server, ...connected } : { ...server, inactive: 'disabled' };
      }),
    );
    return { workspace, trusted, enabled, servers, refused: sources.flatMap(({ refused }) => refused) };
  }

  /** Reads a workspace's files and the settings again. Returns whether anything has changed. */
  function refresh(project: string): boolean {
    const sources = sourcesOf(project);
    const hasOwn = sources.some(({ source, entries }) => source === 'workspace' && entries.size > 0);
    const turnedOff = hasOwn ? turnedOffIn(host.use(openClaudeSettings)(project)) : [];
    const inputs = [...sources, ...turnedOff, host.trusts(project), host.settings().mcp.enabled];
    if (sameItems(inputs, workspaces.get(project)?.inputs ?? [])) return false;
    workspaces.set(project, { inputs, view: assemble(project, sources, turnedOff) });
    return true;
  }

  /** Stops the servers that no workspace may use any longer. */
  function sweep(): void {
    for (const project of workspaces.keys()) refresh(project);
    if (!host.settings().mcp.enabled) lent.clear();
    const servers = [...[...workspaces.values()].map(({ view }) => view.servers), ...lent.values()].flat();
    const wanted = new Set(servers.map(({ connection }) => connection));
    for (const twins of twinsIn.values())
      for (const [connection, twin] of twins) if (wanted.has(connection)) wanted.add(twin);
    for (const [key, connection] of connections) {
      if (wanted.has(connection)) continue;
      connection.stop();
      connections.delete(key);
    }
  }
  const sweepIfRunning = () =>
    [...connections.values()].some(({ state }) => state === 'connecting' || state === 'connected') && sweep();

  function keepSwept(): void {
    sweep();
    timer ??= setInterval(sweepIfRunning, CHECK_MS).unref();
  }

  return {
    userFile,
    secrets: (): string[] => [...secrets],
    /** Those of every workspace that has been looked at. */
    connections: (): Connection[] => [...connections.values()],

    /** With `conversation`, it includes the servers lent to that, unless a file names one of them, and all work on its branch. */
    viewOf(project: string, conversation = ''): View {
      if (refresh(project) && connections.size > 0) keepSwept();
      const view = workspaces.get(project)?.view as View;
      const isNew = ({ name }: Server) =>
        !view.servers.some((own) => own.name === name && !own.role && own.inactive !== 'needs-trust');
      const more = view.enabled ? lent.get(conversation)?.filter(isNew) : undefined;
      const servers = [...view.servers, ...(more ?? [])];
      const checkout = conversation && servers.length > 0 ? teamCheckoutOf(conversation, project) : undefined;
      return { ...view, servers: conversation ? servers.map((one) => asUsedIn(conversation, one, checkout)) : servers };
    },

    /** Replaces the servers that are lent to a conversation. They are kept only in memory. */
    lend(conversation: string, project: string, entries: Record<string, McpEntry>): void {
      const servers = Object.entries(entries).map(([name, entry]) => lentServer(name, entry, project));
      lent.set(conversation, servers);
      keepSwept();
    },

    /** Stops the servers that were this conversation's alone. */
    release(conversation: string): void {
      const hadLent = lent.delete(conversation);
      if (twinsIn.delete(conversation) || hadLent) sweep();
    },

    close(): void {
      clearInterval(timer);
      for (const connection of connections.values()) connection.stop();
    },
  };
}
