import { setTimeout as sleep } from 'node:timers/promises';
import { type Job as AnyJob, createPostgresBackend, Queue, Worker } from 'bullmq';
import { nanoid } from 'nanoid';
import type pg from 'pg';
import type { Absence } from '../../team/journal/recovery.ts';
import { beforeRetry, reportFault } from './database.ts';

/** A dead server's jobs move this long after it last renewed their locks, which it does each tick. */
export const LOCK_MS = 3000;
export const TICK_MS = 1000;
const QUEUE = 'conversations';
const WAIT_SECONDS = 5;
const AT_ONCE = 8;

export type Job = AnyJob<Partial<Absence>> & { id: string; token: string };

/** A passing server waits for no job, so it needs no connection to listen on, and does not count as a worker. */
const withoutListening: typeof createPostgresBackend = (name, options) => createPostgresBackend(name, options);

/** The queue, in which each conversation in use is one job. Jobs last for hours, so they are fetched and renewed by hand. */
export class Jobs {
  private readonly queue;
  private readonly worker;
  private taking = true;

  constructor(
    private readonly pool: pg.Pool,
    passing: boolean,
  ) {
    const defaultJobOptions = { removeOnComplete: true };
    this.queue = new Queue(QUEUE, { connection: pool, defaultJobOptions }, createPostgresBackend);
    this.worker = new Worker(
      QUEUE,
      null,
      {
        connection: pool,
        lockDuration: LOCK_MS,
        // The queue skips a check that comes sooner than this after any server's last.
        stalledInterval: 1,
        maxStalledCount: 2 ** 30,
      },
      passing ? withoutListening : createPostgresBackend,
    );
    this.queue.on('error', reportFault);
    this.worker.on('error', reportFault);
  }

  async opened(): Promise<void> {
    await Promise.all([this.queue.waitUntilReady(), this.worker.waitUntilReady()]);
  }

  /** Does nothing if the conversation has a job. */
  async add(conversation: string, lifo = false): Promise<void> {
    await this.queue.add('hold', {}, { jobId: conversation, lifo });
  }

  /** Takes jobs until stopped. All servers hear of a job at once, and the one that holds the fewest asks first. */
  async takeAll(held: () => number, onJob: (job: Job, lockedAt: number) => void): Promise<void> {
    const takeOne = async (): Promise<boolean> => {
      const lockedAt = Date.now();
      const job = await this.next();
      if (job) onJob(job, lockedAt);
      return job !== undefined;
    };
    for (let streak = 0; this.taking; )
      try {
        // A long run of jobs is a takeover. Those that are taken together share their commits.
        const taken = await Promise.all(Array.from({ length: streak < AT_ONCE ? 1 : AT_ONCE }, takeOne));
        streak = taken.every(Boolean) ? streak + 1 : 0;
        if (streak === 0) {
          await this.worker.getBackend().waitForJob(WAIT_SECONDS);
          if (held() > 0) await sleep(2 * Math.sqrt(held()));
        }
      } catch (error) {
        reportFault(error);
        await beforeRetry();
      }
  }

  /**
   * Takes one conversation's job and no other, unless a server has it. No other worker sees the job before the commit.
   * The pool must have a single connection to give.
   */
  async take(conversation: string): Promise<Job | undefined> {
    let job: Job | undefined;
    await this.pool.query('BEGIN');
    try {
      await this.queue.remove(conversation);
      await this.add(conversation, true);
      job = await this.next();
    } finally {
      await this.pool.query(job?.id === conversation ? 'COMMIT' : 'ROLLBACK');
    }
    return job?.id === conversation ? job : undefined;
  }

  /** Resolves with the ids of those whose lock is lost. */
  renew(jobs: Job[]): Promise<string[]> {
    const ids = jobs.map(({ id }) => id);
    const tokens = jobs.map(({ token }) => token);
    return this.worker.extendJobLocks(ids, tokens, LOCK_MS);
  }

  /** Puts back the jobs whose lock has run out. The queue's check takes two passes: one marks them, and the next moves them. */
  async requeueStalled(): Promise<void> {
    const backend = this.worker.getBackend();
    await backend.moveStalledJobsToWait();
    await sleep(2);
    await backend.moveStalledJobsToWait();
  }

  async isOnlyServer(): Promise<boolean> {
    return (await this.queue.getWorkersCount()) <= 1;
  }

  async stopTaking(): Promise<void> {
    this.taking = false;
    await this.worker.getBackend().disconnectBlocking();
  }

  async close(): Promise<void> {
    await Promise.all([this.worker.close(true), this.queue.close()]);
  }

  private async next(): Promise<Job | undefined> {
    return (await this.worker.getNextJob(nanoid(), { block: false })) as Job | undefined;
  }
}
