// Starts an agent's program, in the sandbox with what it needs there.
import { once } from 'node:events';
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { OWNER } from '../../../../shared/protocol/people.ts';
import { countDown } from '../../../../shared/util/clock.ts';
import type { Host } from '../../../app/feature.ts';
import { inHome } from '../../../models/agents/outside-agent.ts';
import type { Preset } from '../../../models/agents/presets.ts';
import { killShell, startServer } from '../../../platform/processes/processes.ts';
import type { ChildProcess } from '../../../platform/processes/start.ts';
import type { Scope } from '../../../team/tool.ts';
import { isFolder, realPath } from '../../../workspace/files/paths.ts';
import { unconfinedEnvironment } from '../../../workspace/sandbox/environment.ts';
import type { Area } from '../../../workspace/sandbox/layout.ts';
import type { Client } from '../../../workspace/sandbox/network/proxy.ts';
import { privateFoldersOf } from '../../../workspace/sandbox/places.ts';
import type { Residence, Resident } from '../../../workspace/sandbox/resident.ts';
import { createSandbox } from '../../../workspace/sandbox/sandbox.ts';
import { holdsUserFiles } from '../../../workspace/sandbox/system.ts';
import { specOf, type Terms } from '../terms.ts';
import { failureOf } from './failures.ts';

export interface Launched extends Omit<Residence, 'shell'> {
  child: ChildProcess;
  /** Resolves once the program and its sandbox are gone. */
  ended: Promise<unknown>;
}

/** Where a member's home folder is kept, with the agent's record of its sessions. */
export const folderOf = ({ dataFolder }: Host, { conversation, agent }: Scope): string =>
  join(privateFoldersOf(dataFolder, conversation).root, 'agents', Buffer.from(agent).toString('hex'));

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

const DAY_MS = 86_400_000;
const RENEWAL_MS = 30_000;

/** Only this run, in which no model has a say, can write in the login's folder. If it fails, the agent says so itself. */
async function renewLogin(host: Host, resident: Resident, renewal: NonNullable<Preset['renewal']>): Promise<void> {
  const login = inHome(renewal.login);
  if (!existsSync(login) || Date.now() - statSync(login).mtimeMs < DAY_MS) return;
  const run: Resident = {
    ...resident,
    words: [resident.words[0] as string, ...renewal.args],
    variables: {},
    // A home folder that the agent has never written in.
    folder: join(resident.folder, 'renewal'),
    areas: [...resident.areas.filter(({ path }) => path !== login), { path: dirname(login), access: 'write' }],
    hosts: [...resident.hosts, renewal.host],
    isOnline: false,
  };
  await host.use(createSandbox).reside(run, async ({ shell }) => {
    for (const stream of [shell.stdout, shell.stderr]) stream?.resume();
    shell.on('exit', () => shell.stdio[3]?.destroy());
    const deadline = countDown(RENEWAL_MS, () => killShell(shell));
    await closed(shell).finally(deadline.cancel);
  });
}

/** `teamHost` is where Muster's MCP server for it listens. */
export async function launch(host: Host, terms: Terms, teamHost: string, client: Client): Promise<Launched> {
  const { agent, scope, isSandboxed, isOnline } = terms;
  const { args = [], env = {}, hosts = [], login = [], settings = [], files = {}, read = [] } = specOf(terms);
  const file = agent.program;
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
  // As with a built-in member, other people must not learn the owner's own instructions.
  const { instructions } = agent.spec;
  const personal = instructions && scope.privateTo === OWNER.name ? [instructions] : [];
  const resident = {
    ...client,
    scope: { ...scope, readable: [...(scope.readable ?? []), ...installed, ...read.map(inHome)] },
    words: [realPath(file), ...args],
    variables: env,
    folder,
    areas: [...areasWith('read', [...settings, ...personal]), ...areasWith('write', login), ...written],
    hosts: [teamHost, ...hosts, ...Object.values(env).flatMap(hostIn)],
    isOnline,
  };
  if (agent.spec.renewal) await renewLogin(host, resident, agent.spec.renewal);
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
