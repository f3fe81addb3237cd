import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Listing } from '../../shared/api/conversations.ts';
import { LEADER_ROLE, type PermissionMode } from '../../shared/protocol/names.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';
import { localService } from '../api/commands.ts';
import type { ConversationService } from '../api/conversation-service.ts';
import { type Listener, listen } from '../api/listen.ts';
import type { Services } from '../api/services.ts';
import { createFiles } from '../features/attachments/files.ts';
import { demoModel } from '../features/demo/demo-model.ts';
import { createDemoWorkspace, demoWorkspaces } from '../features/demo/demo-workspace.ts';
import { createEvidence } from '../features/evidence/evidence.ts';
import { roleGates } from '../features/guardrails/role-gates.ts';
import { createResults } from '../features/results/results.ts';
import { createRetention } from '../features/retention/retention.ts';
import { localAlarms } from '../features/schedules/alarms.ts';
import { createSchedules } from '../features/schedules/schedules.ts';
import { createStudio } from '../library/editor/studio.ts';
import type { Cluster } from '../platform/cluster/cluster.ts';
import type { Address, DataFolder } from '../platform/data/data-folder.ts';
import { shareDataFolder } from '../platform/data/neighbours.ts';
import { log, redactLog } from '../platform/log.ts';
import { redact } from '../platform/secrets/secrets.ts';
import { localSignals } from '../platform/signals.ts';
import { databaseUrlIn } from '../platform/store/postgres-url.ts';
import { startTelemetry } from '../platform/telemetry/telemetry.ts';
import { Conversations } from '../team/journal/conversations.ts';
import { findRole } from '../team/loop/members.ts';
import type { ModelLibrary } from '../team/ports.ts';
import { createIsolation } from '../workspace/checkouts/isolation.ts';
import { createCheckpoints } from '../workspace/checkpoints/checkpoints.ts';
import { permit } from '../workspace/permissions/permit.ts';
import { equipFrom, type Feature, type Host } from './feature.ts';
import { built, openParts, type ServerOptions, storeOf } from './wiring.ts';

export interface Server extends Address {
  /** Continues the conversations that an earlier server left at work. */
  recover(): Promise<void>;
  clients(): number;
  /** With a reason, working conversations are paused. Without one, the next server continues them. */
  close(pauseReason?: string): Promise<void>;
}

const demoModels: ModelLibrary = { choose: () => demoModel, knows: () => false };

/** What refuses a wrong file, variable or database. It then leaves nothing open, since the process may go on. */
async function open(data: DataFolder, options: ServerOptions, stateOf: Host['stateOf'], sockets: () => number) {
  const { env = process.env } = options;
  const url = databaseUrlIn(env);
  const store = await storeOf(data, url);
  let cluster: Cluster | undefined;
  try {
    if (url) {
      await store.opened();
      const { joinCluster } = await import('../platform/cluster/cluster.ts');
      cluster = await joinCluster(url, store, options.passing);
    }
    const parts = openParts(data, options, { store, stateOf }, cluster?.atHolder);
    const telemetry = await startTelemetry(env, { endpointOf: parts.models.endpointOf, sockets });
    return { store, cluster, parts, telemetry };
  } catch (error) {
    await cluster?.leave();
    await store.close();
    throw error;
  }
}

/** On SQLite, the caller holds the data folder's lock. */
export async function startServer(data: DataFolder, options: ServerOptions): Promise<Server> {
  const stateOf: Host['stateOf'] = (id) => services.service.stateOf(id);
  let listener: Listener | undefined;
  const { store, cluster, parts, telemetry } = await open(data, options, stateOf, () => listener?.clients() ?? 0);
  if (cluster) shareDataFolder(data.path);
  const signals = cluster?.signals ?? localSignals();
  const { token, host, settings, models, catalog, skills, workflows, shelves, work, mcp, knowledge } = parts;
  const hideSecrets = (text: string): string => redact(text, host.secrets());
  const stopRedacting = redactLog(hideSecrets);
  settings.follow(signals);
  const files = createFiles(host);
  const checkpoints = createCheckpoints(host);
  const isolation = createIsolation(host, checkpoints);
  const studio = createStudio(host, shelves, { mcp, knowledge, settings });
  const perform: ConversationService['perform'] = (command, by) => services.service.perform(command, by);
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
    service: { stateOf, perform },
  });
  const equippers: Feature[] = [
    ...parts.features,
    files,
    createResults(host, catalog),
    studio,
    schedules,
    createEvidence(host, checkpoints),
    roleGates,
    ...(options.extend?.(host) ?? []),
    isolation,
  ];
  const features = [...equippers, checkpoints, demoWorkspaces(host), retention, telemetry];

  const conversations: Conversations = new Conversations(
    {
      store,
      catalog,
      permit,
      // Checkpoints come first, so that they see the call's own context and all that the others do.
      middleware: [checkpoints, ...equippers],
      equip: (scope) => equipFrom(equippers, scope, isolation.workspaceOf),
      screensMailOf: (role) => equippers.some((feature) => feature.screensMailOf?.(role)),
      models: ({ demo }) => (demo ? demoModels : models),
      skillNamed: skills.named,
      workflow: workflows.require,
      workflowNames: (workspace) => workflows.list(workspace).items.map(({ name }) => name),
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
  const own: Omit<Services, 'service'> = {
    conversations,
    signals,
    dataFolder: data.path,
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
    async erase(id, listing?: Listing) {
      const erasures = features.map((feature) => feature.erase?.(id, listing));
      // One that fails must not be reported while the others are still at work.
      await Promise.allSettled(erasures);
      await Promise.all(erasures);
    },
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
  const services: Services = {
    ...own,
    service: cluster?.service(localService(own), conversations) ?? localService(own),
  };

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
    await checkpoints.recover();
    await knowledge.migrate().catch(log.error);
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
