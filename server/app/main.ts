// Starts and stops a server: the store, the features, the conversations and the listener, in that order.
import { setTimeout as sleep } from 'node:timers/promises';
import { describeMissing } from '../../shared/util/missing-package.ts';
import { localService } from '../api/commands.ts';
import type { ConversationService } from '../api/conversation-service.ts';
import { type Listener, listen } from '../api/listen.ts';
import { localAlarms } from '../features/schedules/alarms.ts';
import type { Cluster } from '../platform/cluster/cluster.ts';
import type { Address, DataFolder } from '../platform/data/data-folder.ts';
import { shareDataFolder } from '../platform/data/neighbours.ts';
import { missingPackages } from '../platform/lazy-package.ts';
import { log, redactLog } from '../platform/log.ts';
import { localSignals } from '../platform/signals.ts';
import { databaseUrlIn } from '../platform/store/postgres-url.ts';
import { BACKUP_MARK, openStore, SQLITE_FILE } from '../platform/store/store.ts';
import { startTelemetry } from '../platform/telemetry/telemetry.ts';
import { Conversations } from '../team/journal/conversations.ts';
import { type App, built, createApp, NO_SERVER } from './host.ts';
import type { Options } from './options.ts';
import { servicesOf } from './services.ts';
import { createWorld } from './world.ts';

/** Set by the bundler. */
declare const BUILD_ID: string;

const CLOSE_TIMEOUT_MS = 2000;

export interface Server extends Address {
  /** Continues the conversations that an earlier server left at work, and starts the features' background work. */
  recover(): Promise<void>;
  clients(): number;
  /** With a reason, working conversations are paused. Without one, the next server continues them. */
  close(pauseReason?: string): Promise<void>;
}

/** The data folder's store or, with a `url`, that database's. */
export const storeOf = (data: DataFolder, url?: string) =>
  openStore({ url, file: data.file(SQLITE_FILE), workerScript: built('sqlite-worker.js'), build: BUILD_ID });

/** On SQLite, the caller holds the data folder's lock. A start that fails leaves nothing open. */
export async function startServer(data: DataFolder, options: Options): Promise<Server> {
  for (const name of missingPackages()) log.warn(describeMissing(name));
  const { env = process.env } = options;
  const databaseUrl = databaseUrlIn(env);
  const store = await storeOf(data, databaseUrl);
  let cluster: Cluster | undefined;
  let listener: Listener | undefined;
  let app: App;
  try {
    if (databaseUrl) {
      await store.opened();
      const { joinCluster } = await import('../platform/cluster/cluster.ts');
      cluster = await joinCluster(databaseUrl, store, options.passing);
      shareDataFolder(data.path);
    }
    app = await createApp(data, options, {
      isServer: true,
      store,
      records: store,
      signals: cluster?.signals ?? localSignals(),
      alarms: cluster?.alarms ?? localAlarms(),
      perform: (command, by) => service.perform(command, by),
      stateOf: (conversation) => service.stateOf(conversation),
      isWatched: (conversation) => conversations.isWatched(conversation),
      pageUrl: () => listener?.publicUrl ?? listener?.url ?? '',
      onConversationServer: cluster?.onConversationServer ?? NO_SERVER.onConversationServer,
    });
    await store.opened();
    if (await store.removeRecord(...BACKUP_MARK)) data.forgetAlive();
    const sockets = (): number => listener?.clients() ?? 0;
    app.features.push(await startTelemetry(env, { endpointOf: app.host.models.endpointOf, sockets }));
  } catch (error) {
    await cluster?.leave();
    await store.close();
    throw error;
  }

  const { host, features, token } = app;
  host.settingsFile.follow(host.signals);
  const conversations = new Conversations(createWorld(app, store), {
    placement: cluster?.placement,
    lastAlive: data.lastAlive(),
    announce: (frame) => host.signals.emit('list', frame),
    onRelease(conversation) {
      for (const feature of features) feature.release?.(conversation);
    },
  });
  const checkReady = (): Promise<void> => store.opened().then(() => cluster?.checkReady());
  const services = { ...servicesOf(app, options.workspace), conversations, store, checkReady };
  const local = localService(services);
  const service: ConversationService = cluster?.service(local, conversations) ?? local;
  const stopRedacting = redactLog(services.redact);

  let isClosing = false;
  async function close(pauseReason?: string): Promise<void> {
    isClosing = true;
    if (!cluster) data.setAddress(undefined);
    await (cluster ? cluster.leave(pauseReason) : conversations.close(pauseReason));
    await listener?.close();
    const featuresClosed = Promise.allSettled(features.map((feature) => feature.close?.()));
    const timer = new AbortController();
    const timedOut = sleep(CLOSE_TIMEOUT_MS, undefined, timer).catch(() => {});
    await Promise.all([store.close(), Promise.race([featuresClosed, timedOut])]);
    timer.abort();
    stopRedacting();
  }

  try {
    for (const feature of features) await feature.recover?.();
    listener = await listen({ ...services, service }, { ...options, token, clientFolder: built('client') });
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
      // What starts after a stop has begun would never be closed.
      if (!isClosing) for (const feature of features) feature.start?.();
    },
    close: (pauseReason) => close(pauseReason).then(() => log.info('Muster has stopped.')),
  };
}
