import { createPostgresBackend, Queue, Worker } from 'bullmq';
import type pg from 'pg';
import type { Alarms } from '../../features/schedules/alarms.ts';
import { reportFault } from './database.ts';

const QUEUE = 'alarms';

/** An alarm is a delayed job, so one server rings it, and another if that one dies meanwhile. */
export function queuedAlarms(connection: pg.Pool): Alarms & { close(): Promise<void> } {
  const defaultJobOptions = { removeOnComplete: true, removeOnFail: true };
  const queue = new Queue(QUEUE, { connection, defaultJobOptions }, createPostgresBackend).on('error', reportFault);
  let worker: { close(force: boolean): Promise<void> } | undefined;
  return {
    async set(id, at) {
      await queue.add(id, {}, { jobId: `${id}_${at}`, delay: Math.max(at - Date.now(), 0) });
    },
    listen(ring) {
      const timing = { lockDuration: 10_000, stalledInterval: 5000, maxStalledCount: 100, runRetryDelay: 1000 };
      const options = { connection, concurrency: 20, ...timing };
      worker = new Worker(QUEUE, ({ name }) => ring(name), options, createPostgresBackend).on('error', reportFault);
    },
    async close() {
      await Promise.all([worker?.close(true), queue.close()]);
    },
  };
}
