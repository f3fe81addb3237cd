import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { type Conversations, isAtWork } from '../../team/journal/conversations.ts';
import type { Store } from '../../team/ports.ts';
import { log } from '../log.ts';
import type { Broadcasts } from './broadcasts.ts';
import { beforeRetry, reportFault } from './database.ts';
import { type Job, type Jobs, LOCK_MS, TICK_MS } from './jobs.ts';
import { JobLease } from './lease.ts';
import { type Answer, Moved, type Request, type Stream } from './request.ts';
import { StallWatch } from './stall-watch.ts';

/** Commands outlast a quick restart of the database. After this long, another server must be taken to have their job. */
const CUT_OFF_MS = 10_000;
const MARK_MS = 60_000;
const LOCK_LOST = 'Its lock ran out.';

/** Keeps a lease for each job that this server has. A conversation is in its memory exactly as long as its lease lasts. */
export class LeaseManager {
  readonly leases = new Map<string, JobLease>();
  readonly stalls: StallWatch;
  private readonly endings = new Set<Promise<unknown>>();
  private readonly watchdog = setInterval(() => this.watch(), TICK_MS);
  private leaving = false;
  private left = false;

  constructor(
    private readonly jobs: Jobs,
    private readonly broadcasts: Broadcasts,
    private readonly store: Store,
    private readonly conversations: Conversations,
    private readonly answerHere: Answer,
  ) {
    this.stalls = new StallWatch(broadcasts);
    broadcasts.on('sought', (_, id) => {
      const lease = this.leases.get(id);
      if (lease?.open && lease.isLocked && !this.leaving) broadcasts.send('held', id);
    });
    void this.keepLocks();
  }

  async hold(job: Job, lockedAt: number): Promise<void> {
    const { id, stalledCounter, data } = job;
    if (this.leaving) return this.track(job.moveToWait(job.token));
    this.leases.get(id)?.giveUp(LOCK_LOST);
    const lease = new JobLease(job, lockedAt, {
      store: this.store,
      renew: (one) => this.renew([one]),
      giveUp: (one, cause) => this.giveUp(one, cause),
    });
    this.leases.set(id, lease);
    log[stalledCounter || data.handedOver ? 'info' : 'debug']('This server holds a conversation.', {
      conversation: id,
    });
    // Recovery's first event fences the former server. One that cannot be loaded is set aside, which ends its job.
    await this.conversations
      .use(id, () => {})
      .catch((error) => lease.over || error.code === 'not_found' || log.error(error, { conversation: id }));
    if (lease.over || this.leaving) return;
    if (data.handedOver) this.mark(lease);
    lease.open = true;
    this.broadcasts.send('held', id);
    this.endIfUnused(id);
  }

  async answer(request: Request, stream?: Stream): Promise<unknown> {
    const lease = this.leases.get(request.conversation);
    if (!lease?.open || this.leaving) throw new Moved(false);
    try {
      return await lease.during(request.kind, () => this.answerHere(request, stream));
    } catch (error) {
      throw this.leaving && error instanceof Refusal ? new Moved(true) : error;
    } finally {
      this.endIfUnused(request.conversation);
    }
  }

  /** A job ends only if the store says that its team is at rest, so no working team is ever without one. */
  endIfUnused(id: string): void {
    const lease = this.leases.get(id);
    if (!lease || lease.isBusy || this.conversations.has(id)) return;
    this.end(lease, async ({ job }) => {
      await ((await this.isAtWork(id)) ? job.moveToWait(job.token) : job.moveToCompleted(null, job.token, false));
    });
  }

  /** Stores what is pending, and puts every job back for the other servers, or for the next to start. */
  async leave(pauseReason?: string): Promise<void> {
    this.leaving = true;
    clearInterval(this.watchdog);
    await this.jobs.stopTaking();
    await this.conversations.close(pauseReason);
    await setImmediate(); // Commands that were stored are answered first.
    for (const lease of this.leases.values())
      this.end(lease, async ({ job, open }) => {
        if (open) await job.updateData({ lastAlive: Date.now(), handedOver: true });
        await job.moveToWait(job.token);
      });
    while (this.endings.size > 0) await Promise.all(this.endings);
    this.left = true;
    this.broadcasts.send('renewed', 0);
  }

  /** Drops the conversation as a crash would. Whoever gets the job next, this server or another, recovers it. */
  private giveUp(lease: JobLease, cause: string): void {
    if (lease.over) return;
    const { id, token } = lease.job;
    log.warn('This server has let go of a conversation, for the queue to place again.', { conversation: id, cause });
    // A store that refuses even recovery's events must not be asked without a break.
    this.end(lease, ({ job, open }) => sleep(open ? 0 : TICK_MS).then(() => job.moveToWait(token)));
    // A commit that was on its way may yet set the team to work, after another server found it at rest and ended the job.
    this.conversations
      .release(id)
      .then(() => this.isAtWork(id))
      .then((atWork) => (atWork ? this.jobs.add(id) : undefined))
      .catch((error) => this.leaving || reportFault(error));
  }

  private async isAtWork(id: string): Promise<boolean> {
    const listing = await this.store.find(id);
    return listing !== undefined && isAtWork(listing);
  }

  private end(lease: JobLease, settleJob: (lease: JobLease) => Promise<unknown>): void {
    this.leases.delete(lease.job.id);
    lease.end();
    this.track(settleJob(lease).finally(() => this.broadcasts.send('released', lease.job.id)));
  }

  /** If this fails, the job is another server's already, or its lock runs out and it returns to the queue. */
  private track(ending: Promise<unknown>): void {
    const tracked: Promise<unknown> = ending
      .catch((error) => {
        log.debug(error);
        this.stalls.suspect();
      })
      .then(() => this.endings.delete(tracked));
    this.endings.add(tracked);
  }

  /** Locks run out by the wall clock, which servers share. Renewing them must go on even if that is set back. */
  private async keepLocks(): Promise<void> {
    let renewedAt = performance.now();
    let steadySince = -Infinity;
    for (; !this.left; await beforeRetry())
      try {
        if (performance.now() - renewedAt >= TICK_MS) {
          const askedAt = performance.now();
          await this.renew([...this.leases.values()]);
          this.broadcasts.send('renewed', this.leases.size);
          // After an outage every lock has run out, so all servers get the time to renew theirs before any is judged.
          if (performance.now() - renewedAt > LOCK_MS) steadySince = performance.now();
          renewedAt = askedAt;
        }
        if (renewedAt - steadySince > TICK_MS && this.stalls.isCheckDue()) await this.jobs.requeueStalled();
      } catch (error) {
        reportFault(error);
        this.stalls.suspect();
      }
  }

  private async renew(leases: JobLease[]): Promise<void> {
    const askedAt = Date.now();
    const lost = new Set(await this.jobs.renew(leases.map(({ job }) => job)));
    for (const lease of leases)
      if (lost.has(lease.job.id)) lease.giveUp(LOCK_LOST);
      else lease.lockedAt = Math.max(lease.lockedAt, askedAt);
  }

  private watch(): void {
    for (const lease of this.leases.values())
      if (Date.now() - lease.lockedAt > CUT_OFF_MS) lease.giveUp('Its lock could not be renewed.');
      else if (lease.open && Date.now() - lease.markedAt > MARK_MS) this.mark(lease);
  }

  /** Stores the time in the job, so that the next server can tell how long nobody held it. A working team may have no events. */
  private mark(lease: JobLease): void {
    lease.markedAt = Date.now();
    lease.job.updateData({ lastAlive: lease.markedAt }).catch((error) => lease.over || reportFault(error));
  }
}
