// The half of the wiring that needs no running server, so that commands such as `muster check` can use it alone.
import { realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { PermissionMode } from '../../shared/protocol/names.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { clip } from '../../shared/util/text.ts';
import { createWorkTools } from '../features/files/work-tools.ts';
import { createKnowledge } from '../features/knowledge/knowledge.ts';
import { createMcp } from '../features/mcp/mcp.ts';
import { createWeb } from '../features/web/web.ts';
import { createCatalog } from '../library/roles/catalog.ts';
import { roleDefinitions } from '../library/roles/role-definitions.ts';
import { createSkills } from '../library/skills/skills.ts';
import { createWorkflows } from '../library/workflows/workflows.ts';
import { createModels } from '../models/models.ts';
import type { DataFolder } from '../platform/data/data-folder.ts';
import { environmentSecrets } from '../platform/secrets/environment-secrets.ts';
import { SettingsFile } from '../platform/settings/settings.ts';
import { upgradingListings } from '../platform/store/old-listings.ts';
import { openStore, SQLITE_FILE } from '../platform/store/open-store.ts';
import { createSandbox } from '../workspace/sandbox/sandbox.ts';
import type { DefinitionFolders, Feature, Host } from './feature.ts';

/** Set by the bundler. */
declare const BUILD_ID: string;

export interface ServerOptions {
  host: string;
  port: number;
  /** Where a reverse proxy serves it. */
  publicUrl?: string;
  workspace: string;
  roles: string[];
  skills: string[];
  workflows: string[];
  permissions?: PermissionMode;
  passing?: boolean;
  /** From a program that embeds Muster: its own features, and variables to read in place of the process's. */
  extend?(host: Host): Feature[];
  env?: NodeJS.ProcessEnv;
}

/** A path beside the built server. */
export const built = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** The data folder's store or, with a `url`, that database's. */
export const storeOf = (data: DataFolder, url?: string) =>
  openStore({ url, file: data.file(SQLITE_FILE), workerScript: built('sqlite-worker.js'), build: BUILD_ID }).then(
    upgradingListings,
  );

/** The parts that are only files, and need no server. */
export function openLibraries(data: DataFolder, options: ServerOptions, secrets: () => readonly string[] = () => []) {
  const settings = new SettingsFile(data);
  const models = createModels({ dataFolder: data.path, env: options.env ?? process.env, secrets });
  const workspaceAt = (path = ''): string => realFolder(resolve(options.workspace, path));
  const foldersOf = (kind: 'roles' | 'skills' | 'workflows'): DefinitionFolders => ({
    builtIn: built(`../${kind}`),
    user: join(data.path, kind),
    trusted: options[kind],
  });
  const trusts = (workspace: string): boolean => settings.current.trusted.includes(workspace);
  const catalog = createCatalog(foldersOf('roles'), {
    trusts,
    knowsModel: models.knows,
    knowsSkill: (workspace, name): boolean => skills.named(workspace, name) !== undefined,
  });
  const skills = createSkills(foldersOf('skills'), () => settings.current, { catalog, secrets, workspaceAt });
  const workflows = createWorkflows(foldersOf('workflows'), trusts, catalog);
  return {
    workspaceAt,
    settings,
    models,
    catalog,
    skills,
    workflows,
    shelves: [roleDefinitions(catalog), skills, workflows],
  };
}

/** The libraries, and the tools that need no team. */
export function openParts(
  data: DataFolder,
  options: ServerOptions,
  given: Pick<Host, 'store' | 'stateOf'>,
  atHolder: Host['atHolder'] = (_, answer) => answer,
) {
  const { env = process.env } = options;
  const token = env.MUSTER_TOKEN?.trim() || data.token();
  const credentials = [token, ...environmentSecrets(env)];
  const secrets = (): string[] => [
    ...credentials,
    ...libraries.settings.secrets,
    ...libraries.models.secrets(),
    ...mcp.secrets(),
  ];
  const libraries = openLibraries(data, options, secrets);
  const builtIn = ['../roles', '../skills', '../workflows', '.'].map(built);
  const host: Host = {
    dataFolder: data.path,
    ownFolders: [...options.roles, ...options.skills, ...options.workflows, ...builtIn].map((path) => resolve(path)),
    settings: () => libraries.settings.current,
    secrets,
    workspaceAt: libraries.workspaceAt,
    atHolder,
    ...given,
  };
  const sandbox = createSandbox(host);
  const work = createWorkTools(host, sandbox);
  const mcp = createMcp(host);
  const knowledge = createKnowledge(host, libraries.catalog);
  const features: Feature[] = [sandbox, work, createWeb(host, sandbox), mcp, ...libraries.shelves, knowledge];
  return { ...libraries, token, host, sandbox, work, mcp, knowledge, features };
}

/** For one conversation that no store holds. */
export const openTools = (data: DataFolder, options: ServerOptions, state: TeamState) =>
  openParts(data, options, { store: { list: async () => [], read: async () => [] }, stateOf: async () => state });

function realFolder(folder: string): string {
  try {
    if (statSync(folder).isDirectory()) return realpathSync(folder);
  } catch {}
  throw new Refusal('invalid', `The workspace ${clip(folder, 300)} is not a folder that Muster can open.`);
}
