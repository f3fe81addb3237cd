// Makes this server one of several on a PostgreSQL store. Nothing in this folder loads without a database URL.

import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { ConversationService } from '../../api/conversation-service.ts';
import type { Alarms } from '../../features/schedules/alarms.ts';
import { noSuchConversation } from '../../team/journal/conversation.ts';
import { type Conversations, isAtWork, type Placement } from '../../team/journal/conversations.ts';
import type { Records, Store } from '../../team/ports.ts';
import { keyedMutex } from '../keyed-mutex.ts';
import type { Signals } from '../signals.ts';
import { queuedAlarms } from './alarms.ts';
import { Broadcasts, sharedSignals } from './broadcasts.ts';
import { Bus, channelPrefixIn } from './bus.ts';
import { openQueuePool } from './database.ts';
import { Directory } from './directory.ts';
import { Exchanges } from './exchanges.ts';
import { Jobs } from './jobs.ts';
import { LeaseManager } from './lease-manager.ts';
import { type Answer, answerAt, Moved, type Questions } from './request.ts';
import { askServer, routingService } from './routing-service.ts';

export interface Cluster {
  signals: Signals;
  alarms: Alarms;
  placement: Placement;
  /** Makes `answer` run on the server that holds the conversation. Every server must give it the same `name`. */
  onConversationServer<Result>(name: string, answer: (id: string) => Promise<Result>): (id: string) => Promise<Result>;
  /** Turns the service of this server's conversations into one for all. Call it once, before any of what follows. */
  service(local: ConversationService, conversations: Conversations): ConversationService;
  /** Begins to take conversations from the queue. */
  start(): Promise<void>;
  checkReady(): void;
  /** Hands this server's conversations over. With a reason, they are paused if no server is left to take them. */
  leave(pauseReason?: string): Promise<void>;
}

/** A `passing` server holds the conversations that it creates, and no others. */
export async function joinCluster(url: string, store: Store & Records, passing = false): Promise<Cluster> {
  const bus = new Bus(url, await channelPrefixIn(store));
  const pool = await openQueuePool(url, passing ? 1 : 5);
  const jobs = new Jobs(pool, passing);
  await Promise.all([bus.connect(), jobs.opened()]);
  const broadcasts = new Broadcasts(bus);
  const signals = sharedSignals(bus, broadcasts, store);
  const alarms = queuedAlarms(pool);
  const closing = new AbortController();
  const own = new Set<string>();
  const questions: Questions = new Map();
  let leaseManager: LeaseManager;
  const oneAtATime = keyedMutex();

  /** Sees that a conversation has a job. A passing server takes those of its own, one at a time. */
  async function place(id: string): Promise<void> {
    if (closing.signal.aborted) return;
    if (!own.has(id)) return jobs.add(id);
    return oneAtATime(async () => {
      const lockedAt = Date.now();
      const job = leaseManager.leases.has(id) ? undefined : await jobs.take(id);
      if (job) await leaseManager.hold(job, lockedAt);
    });
  }
  async function placeIfStored(id: string): Promise<void> {
    if (!(await store.find(id))) throw noSuchConversation(id);
    await place(id);
  }
  const directory = new Directory(bus, broadcasts, placeIfStored, () => leaseManager?.stalls.suspect());
  const exchanges = new Exchanges(bus, broadcasts, (...asked) => leaseManager.answer(...asked));

  const route: Answer = async (request, stream) => {
    const server = await directory.serverOf(request.conversation);
    if (stream?.signal.aborted) return;
    try {
      return await (server === bus.self
        ? leaseManager.answer(request, stream)
        : exchanges.ask(server, request, stream));
    } catch (error) {
      if (error instanceof Moved) directory.forget(request.conversation, server);
      throw error;
    }
  };

  return {
    signals,
    alarms,
    placement: {
      leaseOf(id) {
        const lease = leaseManager.leases.get(id);
        if (!lease) throw new Refusal('disconnected', 'The conversation has moved to another server.');
        return lease;
      },
      onRelease: (id) => leaseManager.endIfUnused(id),
    },
    onConversationServer(name, answer) {
      questions.set(name, answer);
      return (conversation) => askServer(route, closing.signal, { kind: 'question', conversation, name });
    },
    service(local, conversations) {
      leaseManager = new LeaseManager(jobs, broadcasts, store, conversations, (...asked) =>
        answerAt(local, questions, ...asked),
      );
      const onCreated = (id: string): void => {
        if (passing) own.add(id);
        Promise.resolve(directory.serverOf(id)).catch(() => {}); // Whoever uses it is told.
      };
      return routingService(local, route, onCreated, closing.signal);
    },
    async start() {
      leaseManager.stalls.suspect(); // A server may have died before this one could hear from it.
      void jobs.takeAll(
        () => leaseManager.leases.size,
        (job, lockedAt) => void leaseManager.hold(job, lockedAt),
      );
      // A store that was migrated or restored has teams at work, and no jobs.
      for (const listing of await store.list()) if (isAtWork(listing)) await place(listing.id);
    },
    checkReady() {
      if (closing.signal.aborted) throw new Error('The server is shutting down.');
      if (!bus.isUp) throw new Error('The server is cut off from the database.');
    },
    async leave(pauseReason) {
      const pauses = pauseReason && (passing || (await jobs.isOnlyServer().catch(() => false)));
      closing.abort();
      // A start that failed has no lease manager.
      await Promise.all([leaseManager?.leave(pauses ? pauseReason : undefined), alarms.close()]);
      exchanges.close();
      await Promise.all([bus.close(), jobs.close()]);
      await pool.end();
    },
  };
}
