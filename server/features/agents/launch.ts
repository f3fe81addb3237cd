// Starts an agent's program, in the sandbox with what it needs there.
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Host } from '../../app/feature.ts';
import { startServer } from '../../platform/processes/processes.ts';
import { pathFolders } from '../../platform/processes/programs.ts';
import type { ChildProcess } from '../../platform/processes/start.ts';
import type { Scope } from '../../team/tool.ts';
import { isFolder, realPath } from '../../workspace/files/paths.ts';
import { unconfinedEnvironment } from '../../workspace/sandbox/environment.ts';
import type { Area } from '../../workspace/sandbox/layout.ts';
import type { Client } from '../../workspace/sandbox/network/proxy.ts';
import { privateFoldersOf } from '../../workspace/sandbox/places.ts';
import type { Residence } from '../../workspace/sandbox/resident.ts';
import { createSandbox } from '../../workspace/sandbox/sandbox.ts';
import { holdsUserFiles } from '../../workspace/sandbox/system.ts';
import { failureOf } from './failures.ts';
import type { Terms } from './terms.ts';

export interface Launched extends Omit<Residence, 'shell'> {
  child: ChildProcess;
  /** Resolves once the program and its sandbox are gone. */
  ended: Promise<unknown>;
}

/** Where a member's home folder is kept, with the agent's record of its sessions. */
export const folderOf = ({ dataFolder }: Host, { conversation, agent }: Scope): string =>
  join(privateFoldersOf(dataFolder, conversation).root, 'agents', Buffer.from(agent).toString('hex'));

const inHome = (path: string): string => resolve(homedir(), path.replace(/^~\//, ''));

function findCommand(command: string, path?: string): string | undefined {
  const folders = path?.split(delimiter).filter(isAbsolute) ?? pathFolders();
  const candidates = command.includes('/') ? [inHome(command)] : folders.map((folder) => join(folder, command));
  return candidates.find((file) => existsSync(file) && !isFolder(file));
}

/** What a program is installed with: the packages around it, or else its own package, or else only itself. */
function installationOf(file: string): string[] {
  const packages = /^.*?\/node_modules(?=\/)/.exec(file)?.[0];
  if (packages) return [packages];
  for (let folder = dirname(file); !holdsUserFiles(folder); folder = dirname(folder)) {
    const dependencies = join(folder, 'node_modules');
    if (existsSync(join(folder, 'package.json'))) return [folder, realPath(dependencies)];
  }
  return [file];
}

/** A host as the sandbox lists it. One on the loopback is known by its port. */
function hostIn(value: string): string[] {
  const url = /^https?:\/\//.test(value) && URL.canParse(value) ? new URL(value) : undefined;
  return url ? [url.host] : [];
}

const closed = (child: ChildProcess): Promise<unknown> => once(child, 'close').catch(() => {});

/** `teamHost` is where Muster's MCP server for it listens. */
export async function launch(host: Host, terms: Terms, teamHost: string, client: Client): Promise<Launched> {
  const { agent, scope, isSandboxed, isOnline } = terms;
  const { command, args = [], env = {}, hosts = [], login = [], settings = [], files = {}, read = [] } = agent.spec;
  const file = findCommand(command, env.PATH);
  if (!file) throw failureOf({ kind: 'missing', stderr: '' }, agent);
  if (!isSandboxed) {
    const child = startServer([file, ...args], scope.workspace, { ...unconfinedEnvironment(host.secrets()), ...env });
    return { child, ended: closed(child), setWritable: async () => {}, isCurrent: async () => true };
  }

  const scripts = args.filter((arg) => isAbsolute(arg) && existsSync(arg) && !isFolder(arg));
  const installed = [file, ...scripts].map((path) => realPath(path)).flatMap(installationOf);
  const areasWith = (access: Area['access'], paths: string[]): Area[] =>
    paths.map(inHome).flatMap((path) => (existsSync(path) ? [{ path, access }] : []));
  const folder = folderOf(host, scope);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const written = Object.entries(files).map(([path, text], index): Area => {
    const source = join(folder, `settings-${index}`);
    writeFileSync(source, text);
    return { path: inHome(path), source, access: 'read' };
  });
  const resident = {
    ...client,
    scope: { ...scope, readable: [...(scope.readable ?? []), ...installed, ...read.map(inHome)] },
    words: [realPath(file), ...args],
    variables: env,
    folder,
    areas: [...areasWith('read', settings), ...areasWith('write', login), ...written],
    hosts: [teamHost, ...hosts, ...Object.values(env).flatMap(hostIn)],
    isOnline,
  };
  return new Promise((started, failed) => {
    const ended: Promise<unknown> = host
      .use(createSandbox)
      .reside(resident, ({ shell, ...residence }) => {
        started({ ...residence, child: shell, ended });
        return closed(shell);
      })
      .catch(failed);
  });
}
