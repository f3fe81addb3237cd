// Makes the `Host` and its features, for a server and for commands such as `muster check` alike.

import { realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Refusal } from '../../shared/protocol/refusal.ts';
import { oncePer } from '../../shared/util/once.ts';
import { clip } from '../../shared/util/text.ts';
import { localAlarms } from '../features/schedules/alarms.ts';
import { installedPlugins } from '../library/plugins/installed.ts';
import { createModels, type TestAgent } from '../models/models.ts';
import type { DataFolder } from '../platform/data/data-folder.ts';
import { environmentSecrets } from '../platform/secrets/environment-secrets.ts';
import { SettingsFile } from '../platform/settings/settings.ts';
import { localSignals } from '../platform/signals.ts';
import { openApprovedContent } from '../workspace/approved/approved-content.ts';
import { expandHome } from '../workspace/files/paths.ts';
import type { Backend, Feature, Host } from './feature.ts';
import { listFeatures } from './features.ts';
import type { Options } from './options.ts';

/** A path beside the built server. */
export const built = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

const needsServer = (): Promise<never> => Promise.reject(new Refusal('invalid', 'This needs a running server.'));

export const NO_SERVER: Backend = {
  isServer: false,
  store: { list: async () => [], find: async () => undefined, read: async () => [], passages: async () => [] },
  records: { records: needsServer, record: needsServer, putRecord: needsServer, removeRecord: needsServer },
  signals: localSignals(),
  alarms: localAlarms(),
  perform: needsServer,
  stateOf: needsServer,
  isWatched: () => false,
  pageUrl: () => '',
  onConversationServer: (_, answer) => answer,
};

function realFolder(folder: string): string {
  try {
    if (statSync(folder).isDirectory()) return realpathSync(folder);
  } catch {}
  throw new Refusal('invalid', `The workspace ${clip(folder, 300)} is not a folder that Muster can open.`);
}

/** Throws if the settings or the model library are faulty. */
export function createHost(
  data: DataFolder,
  options: Options,
  backend = NO_SERVER,
  otherSecrets: () => string[] = () => [],
): Host {
  const secrets = (): string[] => [...otherSecrets(), ...settingsFile.secrets, ...models.secrets()];
  const settingsFile = new SettingsFile(data);
  const tools = async () => (await import('./sample-tools.ts')).sampleTools(host);
  const testAgent: TestAgent = async (...given) =>
    (await import('../features/agents/live-test.ts')).testAgent(host, ...given);
  const models = createModels({ dataFolder: data.path, env: options.env ?? process.env, secrets, tools, testAgent });
  const builtIn = ['../roles', '../skills', '../workflows', '.'].map(built);
  const host: Host = {
    ...backend,
    use: oncePer((create: (host: Host) => unknown) => create(host)) as Host['use'],
    dataFolder: data.path,
    ownFolders: [...options.roles, ...options.skills, ...options.workflows, ...builtIn].map((path) => resolve(path)),
    foldersOf: (kind) => ({
      builtIn: built(`../${kind}`),
      user: join(data.path, kind),
      trusted: kind === 'commands' ? [] : options[kind],
      plugins: host.use(installedPlugins),
      filesOf: host.use(openApprovedContent).filesOf,
    }),
    workspaceAt: (path = '') => realFolder(resolve(options.workspace, expandHome(path))),
    trusts: (workspace) => settingsFile.current.trusted.includes(workspace),
    settings: () => settingsFile.current,
    settingsFile,
    defaultPermissions: () => options.permissions ?? settingsFile.current.permissions,
    models,
    secrets,
  };
  return host;
}

export interface App {
  host: Host;
  features: Feature[];
  /** The owner's. */
  token: string;
}

export async function createApp(data: DataFolder, options: Options, backend = NO_SERVER): Promise<App> {
  const { env = process.env } = options;
  const token = env.MUSTER_TOKEN?.trim() || data.token();
  const credentials = [token, ...environmentSecrets(env)];
  const withSecrets: Feature[] = [];
  const otherSecrets = (): string[] => credentials.concat(...withSecrets.map((feature) => feature.secrets?.() ?? []));
  const host = createHost(data, options, backend, otherSecrets);
  const features = (await listFeatures(options.extend)).flatMap((create) => host.use(create));
  withSecrets.push(...features.filter((feature) => feature.secrets));
  return { host, features, token };
}
