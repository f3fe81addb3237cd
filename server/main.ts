// The one place where implementations are wired together.
import { realpathSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Listing } from '../shared/api.ts';
import { LEADER_ROLE, type PermissionMode } from '../shared/names.ts';
import { Refusal } from '../shared/refusal.ts';
import type { TeamState } from '../shared/team-state.ts';
import { clip } from '../shared/text.ts';
import { createCatalog } from './catalog/catalog.ts';
import { roleShelf } from './catalog/role-shelf.ts';
import { createCheckpoints } from './checkpoints/checkpoints.ts';
import type { Address, DataFolder } from './data/data-folder.ts';
import { SettingsFile } from './data/settings.ts';
import { demoModel } from './demo/demo-model.ts';
import { createDemoWorkspace, demoWorkspaces } from './demo/demo-workspace.ts';
import type { Desk } from './desk.ts';
import { environmentSecrets } from './environment-secrets.ts';
import { equipFrom, type Feature, type Host, type ShelfFolders } from './feature.ts';
import { createFiles } from './files/files.ts';
import { roleGates } from './gates/role-gates.ts';
import { createIsolation } from './isolation/isolation.ts';
import { createKnowledge } from './knowledge/knowledge.ts';
import { log, redactLog } from './log.ts';
import { createMcp } from './mcp/mcp.ts';
import { createModels } from './models/models.ts';
import { permit } from './permissions/permit.ts';
import { createResults } from './results/results.ts';
import { createRetention } from './retention.ts';
import { createSandbox } from './sandbox/sandbox.ts';
import { localAlarms } from './schedules/alarms.ts';
import { createSchedules } from './schedules/schedules.ts';
import { localSignals } from './signals.ts';
import { createSkills } from './skills/skills.ts';
import { openStore, SQLITE_FILE } from './store/open-store.ts';
import { databaseUrlIn } from './store/postgres-url.ts';
import { createStudio } from './studio/studio.ts';
import { Conversations } from './team/conversations.ts';
import { findRole } from './team/members.ts';
import type { Equipment, ModelLibrary, Scope } from './team/ports.ts';
import { startTelemetry } from './telemetry/telemetry.ts';
import { createWorkTools } from './tools/work-tools.ts';
import { localDesk } from './transport/commands.ts';
import { type Listener, listen } from './transport/listen.ts';
import type { Services } from './transport/services.ts';
import { createWeb } from './web/web.ts';
import { createEvidence } from './workflows/evidence.ts';
import { createWorkflows } from './workflows/workflows.ts';
import { redact } from './workspace/secrets.ts';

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
  /** From a program that embeds Muster: its own feature, and variables to read in place of the process's. */
  extend?(host: Host): Feature;
  env?: NodeJS.ProcessEnv;
}

export interface Server extends Address {
  /** Continues the conversations that an earlier server left at work. */
  recover(): Promise<void>;
  clients(): number;
  /** With a reason, working conversations are paused. Without one, the next server continues them. */
  close(pauseReason?: string): Promise<void>;
}

/** A path beside the built server. */
const built = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const demoModels: ModelLibrary = { choose: () => demoModel, knows: () => false };

/** The data folder's store or, with a `url`, that database's. */
export const storeOf = (data: DataFolder, url?: string) =>
  openStore({ url, file: data.file(SQLITE_FILE), workerScript: built('sqlite-worker.js'), build: BUILD_ID });

/** The parts that are only files, and need no server. */
export function openLibraries(data: DataFolder, options: ServerOptions, secrets: () => readonly string[] = () => []) {
  const settings = new SettingsFile(data);
  const models = createModels({ dataFolder: data.path, env: options.env ?? process.env, secrets });
  const workspaceAt = (path = ''): string => realFolder(resolve(options.workspace, path));
  const foldersOf = (kind: 'roles' | 'skills' | 'workflows'): ShelfFolders => ({
    builtIn: built(`../${kind}`),
    user: join(data.path, kind),
    trusted: options[kind],
  });
  const trusts = (workspace: string): boolean => settings.current.trusted.includes(workspace);
  const catalog = createCatalog(foldersOf('roles'), {
    trusts,
    knowsModel: models.knows,
  });
  const skills = createSkills(foldersOf('skills'), () => settings.current, { catalog, secrets, workspaceAt });
  const workflows = createWorkflows(foldersOf('workflows'), trusts);
  return {
    workspaceAt,
    settings,
    models,
    catalog,
    skills,
    workflows,
    shelves: [roleShelf(catalog), skills, workflows],
  };
}

/** The libraries, and the tools that need no team. Without the data folder's lock, no command may be run. */
function openParts(
  data: DataFolder,
  options: ServerOptions,
  given: Pick<Host, 'store' | 'stateOf'>,
  holdsLock: boolean,
  sharedToken?: string,
) {
  const { env = process.env } = options;
  const token = env.MUSTER_TOKEN?.trim() || sharedToken || data.token();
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
    ...given,
  };
  // A new sandbox clears up after the last, which may be a running server's.
  const sandbox = createSandbox(holdsLock ? host : { ...host, dataFolder: data.file('unused') });
  const work = createWorkTools(host, sandbox);
  const mcp = createMcp(host);
  const knowledge = createKnowledge(host);
  const features: Feature[] = [sandbox, work, createWeb(host, sandbox), mcp, ...libraries.shelves, knowledge];
  return { ...libraries, token, host, sandbox, work, mcp, knowledge, features, guard: work.guard };
}

/** For one conversation that no store holds. */
export const openTools = (data: DataFolder, options: ServerOptions, state: TeamState, holdsLock = false) =>
  openParts(
    data,
    options,
    { store: { list: async () => [], read: async () => [] }, stateOf: async () => state },
    holdsLock,
  );

/** The caller holds the data folder's lock. */
export async function startServer(data: DataFolder, options: ServerOptions): Promise<Server> {
  const stateOf: Host['stateOf'] = (id) => services.desk.stateOf(id);
  const { env = process.env } = options;
  const databaseUrl = databaseUrlIn(env);
  const store = await storeOf(data, databaseUrl);
  const cluster = databaseUrl
    ? await store
        .opened()
        .then(() => import('./cluster/cluster.ts'))
        .then(({ joinCluster }) => joinCluster(databaseUrl, store, options.passing))
        .catch((error) => store.close().then(() => Promise.reject(error)))
    : undefined;
  const signals = cluster?.signals ?? localSignals();
  const sharedToken = env.MUSTER_TOKEN?.trim() ? undefined : await cluster?.token(data);
  const parts = openParts(data, options, { store, stateOf }, true, sharedToken);
  const { token, host, settings, models, catalog, skills, workflows, shelves, work, mcp, knowledge } = parts;
  const hideSecrets = (text: string): string => redact(text, host.secrets());
  const stopRedacting = redactLog(hideSecrets);
  let listener: Listener | undefined;
  const telemetry = await startTelemetry({ endpointOf: models.endpointOf, sockets: () => listener?.clients() ?? 0 });
  settings.follow(signals);
  const files = createFiles(host);
  const checkpoints = createCheckpoints(host);
  const isolation = createIsolation(host, checkpoints);
  const studio = createStudio(host, shelves, { mcp, onRoleDeleted: knowledge.forget });
  const perform: Desk['perform'] = (command, by) => services.desk.perform(command, by);
  const retention = createRetention(host, store, perform);
  const schedules = createSchedules(host, {
    check({ role = LEADER_ROLE, workflow, model, permissions = defaultMode(), ...fields }) {
      const workspace = host.workspaceAt(fields.workspace);
      if (!findRole(catalog.roles(workspace), role)) throw new Refusal('not_found', `There is no role "${role}".`);
      if (model && !models.knows(model)) throw new Refusal('not_found', `There is no model "${model}" in the library.`);
      if (workflow) workflows.require(workspace, workflow);
      return { workspace, permissions };
    },
    records: store,
    signals,
    alarms: cluster?.alarms ?? localAlarms(),
    desk: { stateOf, perform },
  });
  const equippers: Feature[] = [
    ...parts.features,
    files,
    createResults(host),
    studio,
    schedules,
    createEvidence(host, checkpoints),
    roleGates,
    ...(options.extend ? [options.extend(host)] : []),
    isolation,
  ];
  const features = [...equippers, checkpoints, demoWorkspaces(host), retention, telemetry];

  async function equip(given: Scope): Promise<Equipment> {
    const scope = { ...given, workspace: await isolation.workspaceOf(given) };
    const equipment = await equipFrom(equippers, scope);
    return { ...equipment, tools: equipment.tools.map(skills.guard).map(work.guard).map(checkpoints.track) };
  }
  const conversations: Conversations = new Conversations(
    {
      store,
      catalog,
      permit,
      equip,
      models: ({ demo }) => (demo ? demoModels : models),
      skillNamed: skills.named,
      workflow: workflows.require,
      user: userInfo().username,
      observe: telemetry.observe,
      limits: () => settings.current.limits,
    },
    {
      placement: cluster?.placement,
      lastAlive: data.lastAlive(),
      announce: (frame) => signals.emit('list', frame),
      onRelease(id) {
        for (const feature of features) feature.release?.(id);
      },
    },
  );

  const defaultMode = (): PermissionMode => options.permissions ?? settings.current.permissions;
  const own: Omit<Services, 'desk'> = {
    conversations,
    signals,
    checkReady: () => store.opened().then(() => cluster?.checkReady()),
    store,
    settings,
    // What agents remember of files is of the time that was undone.
    checkpoints: {
      rewind: (request) => checkpoints.rewind(request).finally(() => work.release?.(request.conversation)),
    },
    routes: [models, ...features].flatMap(({ routes }) => routes ?? []),
    status: () => ({ workspace: options.workspace, permissions: defaultMode(), model: models.describe() }),
    roles: (workspace) => catalog.list(host.workspaceAt(workspace)),
    readAttachments: files.readAttachments,
    redact: hideSecrets,
    erase: async (id, listing?: Listing) =>
      void (await Promise.all(features.map((feature) => feature.erase?.(id, listing)))),
    async terms({ workspace, permissions, supervision, budget, model, demo }) {
      settings.reload();
      return {
        workspace: demo ? await createDemoWorkspace() : host.workspaceAt(workspace),
        permissions: permissions ?? defaultMode(),
        supervision: supervision ?? settings.current.supervision,
        budget: budget?.tokens,
        budgetUsd: budget?.usd,
        model,
        demo,
      };
    },
  };
  const services: Services = { ...own, desk: cluster?.desk(localDesk(own), conversations) ?? localDesk(own) };

  async function close(pauseReason?: string): Promise<void> {
    if (!cluster) data.setAddress(undefined);
    await (cluster ? cluster.leave(pauseReason) : conversations.close(pauseReason));
    await listener?.close();
    const closed = Promise.allSettled(features.map((feature) => feature.close?.()));
    const patience = new AbortController();
    await Promise.all([store.close(), Promise.race([closed, sleep(2000, undefined, patience).catch(() => {})])]);
    patience.abort();
    stopRedacting();
  }

  try {
    await store.opened();
    listener = await listen(services, { ...options, token, clientFolder: built('client') });
  } catch (error) {
    await close();
    throw error;
  }
  const address = { url: listener.url, publicUrl: listener.publicUrl, token, passing: options.passing };
  if (!cluster) data.setAddress(address);
  log.info('Muster is listening.', { url: listener.url });
  return {
    ...address,
    clients: listener.clients,
    async recover() {
      await (cluster ? cluster.start() : conversations.recoverAll(log.error).then(() => data.keepAlive()));
      schedules.start();
      retention.start();
    },
    close: (pauseReason) => close(pauseReason).then(() => log.info('Muster has stopped.')),
  };
}

function realFolder(folder: string): string {
  try {
    if (statSync(folder).isDirectory()) return realpathSync(folder);
  } catch {}
  throw new Refusal('invalid', `The workspace ${clip(folder, 300)} is not a folder that Muster can open.`);
}
