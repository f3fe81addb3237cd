// The servers of each workspace, as the files and settings are now.
import { hash } from 'node:crypto';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { McpList, McpServer } from '../../../shared/api/mcp.ts';
import type { Host } from '../../app/feature.ts';
import { sameItems } from '../../library/loader/layer.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import type { Files } from '../../workspace/approved/files.ts';
import type { ObeyedPath } from '../../workspace/approved/sources.ts';
import { type Config, followConfig } from './config/config.ts';
import { fillVariables } from './config/variables.ts';
import { Connection } from './connection.ts';

/** The strongest first. The user's file comes after them all. */
const WORKSPACE_FILES: ObeyedPath[] = ['.muster/mcp.json', '.mcp.json', '.vscode/mcp.json'];
/** While a server runs, how soon it stops once its entry or its permission is gone. */
const CHECK_MS = 2000;

/** It has either a `connection`, or in `inactive` the reason why not. */
export interface Server extends Pick<McpServer, 'name' | 'source' | 'file' | 'entry' | 'error'> {
  connection?: Connection;
  inactive?: McpServer['state'];
}

export interface View extends Omit<McpList, 'servers'> {
  servers: Server[];
}

export type Registry = ReturnType<typeof createRegistry>;

export function createRegistry(host: Host) {
  const userFile = join(host.dataFolder, 'mcp.json');
  const approved = host.use(openApprovedContent);
  const userConfig = followConfig(userFile);
  const workspaces = new Map<string, { files: ((files: Files) => Config)[]; inputs: unknown[]; view?: View }>();
  const connections = new Map<string, Connection>();
  /** It only grows, because a secret that was removed may still be in a file or an error. */
  const secrets = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function connectionFor({ name, source, file, entry: written }: Server, project: string): Partial<Server> {
    const isMusterSecret = (value: string) => !secrets.has(value) && host.secrets().includes(value);
    const filled = fillVariables(written, project, isMusterSecret);
    for (const secret of filled.secrets) secrets.add(secret);
    if (filled.fault) return { inactive: 'failed', error: filled.fault };
    // The user's servers are shared by all workspaces, so they run in the home folder.
    const entry = { ...filled.entry, cwd: resolve(source === 'user' ? homedir() : project, filled.entry.cwd ?? '') };
    const key = hash('sha256', JSON.stringify([file, name, entry])).slice(0, 32);
    const connection = connections.get(key) ?? new Connection(host, key, entry);
    connections.set(key, connection);
    return { connection };
  }

  function assemble(workspace: string, configs: Config[], trusted: boolean, enabled: boolean): View {
    const taken = new Set<string>();
    const servers = configs.flatMap(({ file, entries }) =>
      [...entries].map(([name, entry]): Server => {
        const server: Server = { name, source: file === userFile ? 'user' : 'workspace', file, entry };
        const isOn = enabled && entry.enabled !== false;
        // An untrusted workspace's file may neither read the environment nor shadow one of the user's servers.
        if (server.source === 'workspace' && !trusted)
          return { ...server, inactive: isOn ? 'needs-trust' : 'disabled' };
        const connected = connectionFor(server, workspace);
        if (taken.has(name)) return { ...server, inactive: 'shadowed' };
        taken.add(name);
        return isOn ? { ...server, ...connected } : { ...server, inactive: 'disabled' };
      }),
    );
    return { workspace, trusted, enabled, servers, refused: configs.flatMap(({ refused }) => refused) };
  }

  /** Reads a workspace's files and the settings again. Returns whether anything has changed. */
  function refresh(project: string): boolean {
    const known = workspaces.get(project) ?? { files: filesOf(project), inputs: [] };
    workspaces.set(project, known);
    const { mcp } = host.settings();
    const files = approved.filesOf(project);
    const configs = [...known.files.map((current) => current(files)), userConfig()];
    const isTrusted = host.trusts(project);
    const inputs = [...configs, isTrusted, mcp.enabled];
    if (sameItems(inputs, known.inputs)) return false;
    // Another server may have begun the workspace's first command while the disk was read.
    if (files !== approved.filesOf(project)) return refresh(project);
    Object.assign(known, { inputs, view: assemble(project, configs, isTrusted, mcp.enabled) });
    return true;
  }

  function filesOf(project: string): ((files: Files) => Config)[] {
    // In the home folder, the workspace's first file is the user's own.
    const own = WORKSPACE_FILES.map((name) => join(project, name)).filter((file) => file !== userFile);
    return own.map(followConfig);
  }

  /** Stops the servers that no workspace may use any longer. */
  function sweep(): void {
    for (const project of workspaces.keys()) refresh(project);
    const wanted = new Set(
      [...workspaces.values()].flatMap(({ view }) => view?.servers.map(({ connection }) => connection) ?? []),
    );
    for (const [key, connection] of connections) {
      if (wanted.has(connection)) continue;
      connection.stop();
      connections.delete(key);
    }
  }
  const sweepIfRunning = () =>
    [...connections.values()].some(({ state }) => state === 'connecting' || state === 'connected') && sweep();

  return {
    userFile,
    secrets: (): string[] => [...secrets],

    /** The same object for as long as nothing has changed. */
    viewOf(project: string): View {
      if (refresh(project) && connections.size > 0) {
        sweep();
        timer ??= setInterval(sweepIfRunning, CHECK_MS).unref();
      }
      return workspaces.get(project)?.view as View;
    },

    close(): void {
      clearInterval(timer);
      for (const connection of connections.values()) connection.stop();
    },
  };
}
