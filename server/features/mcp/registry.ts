// The servers of each workspace, as the files and settings are now.
import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { McpList, McpServer } from '../../../shared/api/mcp.ts';
import type { Host } from '../../app/feature.ts';
import { sameItems } from '../../library/loader/layer.ts';
import { type Config, followConfig } from './config/config.ts';
import { fillVariables } from './config/variables.ts';
import { Link } from './link.ts';

/** The strongest first. The user's file comes after them all. */
const WORKSPACE_FILES = ['.muster/mcp.json', '.mcp.json', '.vscode/mcp.json'];
/** While a server runs, how soon it stops once its entry or its permission is gone. */
const CHECK_MS = 2000;

/** It has a link, or else the state that keeps it from having one. */
export interface Server extends Pick<McpServer, 'name' | 'source' | 'file' | 'entry' | 'error'> {
  link?: Link;
  held?: McpServer['state'];
}

export interface View extends Omit<McpList, 'servers'> {
  servers: Server[];
}

export type Registry = ReturnType<typeof createRegistry>;

export function createRegistry(host: Host) {
  const userFile = join(host.dataFolder, 'mcp.json');
  const userConfig = followConfig(userFile);
  const workspaces = new Map<string, { files: (() => Config)[]; from: unknown[]; view?: View }>();
  const links = new Map<string, Link>();
  /** One that was removed may still be in a file or an error. */
  const secrets = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function linkFor({ name, source, file, entry: written }: Server, project: string): Partial<Server> {
    const isMusters = (value: string) => !secrets.has(value) && host.secrets().includes(value);
    const filled = fillVariables(written, project, isMusters);
    for (const secret of filled.secrets) secrets.add(secret);
    if (filled.fault) return { held: 'failed', error: filled.fault };
    // The user's servers serve every workspace, so none is their folder.
    const entry = { ...filled.entry, cwd: resolve(source === 'user' ? homedir() : project, filled.entry.cwd ?? '') };
    const key = createHash('sha256')
      .update(JSON.stringify([file, name, entry]))
      .digest('hex')
      .slice(0, 32);
    const link = links.get(key) ?? new Link(host, key, entry);
    links.set(key, link);
    return { link };
  }

  function assemble(workspace: string, configs: Config[], trusted: boolean, enabled: boolean): View {
    const taken = new Set<string>();
    const servers = configs.flatMap(({ file, entries }) =>
      [...entries].map(([name, entry]): Server => {
        const server: Server = { name, source: file === userFile ? 'user' : 'workspace', file, entry };
        const isOn = enabled && entry.enabled !== false;
        // A stranger's file neither reads the environment nor hides a server of the user's.
        if (server.source === 'workspace' && !trusted) return { ...server, held: isOn ? 'needs-trust' : 'disabled' };
        const linked = linkFor(server, workspace);
        if (taken.has(name)) return { ...server, held: 'shadowed' };
        taken.add(name);
        return isOn ? { ...server, ...linked } : { ...server, held: 'disabled' };
      }),
    );
    return { workspace, trusted, enabled, servers, refused: configs.flatMap(({ refused }) => refused) };
  }

  /** Whether its view has changed. */
  function refresh(project: string): boolean {
    const known = workspaces.get(project) ?? { files: filesOf(project), from: [] };
    workspaces.set(project, known);
    const { trusted, mcp } = host.settings();
    const configs = known.files.map((current) => current());
    const isTrusted = trusted.includes(project);
    const from = [...configs, isTrusted, mcp.enabled];
    if (sameItems(from, known.from)) return false;
    Object.assign(known, { from, view: assemble(project, configs, isTrusted, mcp.enabled) });
    return true;
  }

  function filesOf(project: string): (() => Config)[] {
    // In the home folder, the workspace's first file is the user's own.
    const own = WORKSPACE_FILES.map((name) => join(project, name)).filter((file) => file !== userFile);
    return [...own.map(followConfig), userConfig];
  }

  /** Stops the servers that no workspace may use any longer. */
  function sweep(): void {
    for (const project of workspaces.keys()) refresh(project);
    const wanted = new Set([...workspaces.values()].flatMap(({ view }) => view?.servers.map(({ link }) => link) ?? []));
    for (const [key, link] of links) {
      if (wanted.has(link)) continue;
      link.stop();
      links.delete(key);
    }
  }
  const sweepIfRunning = () => [...links.values()].some(({ state }) => state.startsWith('connect')) && sweep();

  return {
    userFile,
    secrets: (): string[] => [...secrets],

    /** The same object for as long as nothing has changed. */
    viewOf(project: string): View {
      if (refresh(project) && links.size > 0) {
        sweep();
        timer ??= setInterval(sweepIfRunning, CHECK_MS).unref();
      }
      return workspaces.get(project)?.view as View;
    },

    close(): void {
      clearInterval(timer);
      for (const link of links.values()) link.stop();
    },
  };
}
