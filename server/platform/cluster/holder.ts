import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { log } from '../log.ts';
import { type Conversations, isAtWork } from '../../team/journal/conversations.ts';
import type { Store } from '../../team/ports.ts';
import { beforeRetry, reportFault } from './database.ts';
import { type Job, type Jobs, LOCK_MS, TICK_MS } from './jobs.ts';
import type { News } from './news.ts';
import { type Answer, Moved, type Request, type Stream } from './request.ts';
import { JobTenure } from './tenure.ts';

/** Commands outlast a quick restart of the database. After this long, another server must be taken to have their job. */
const CUT_OFF_MS = 10_000;
const MARK_MS = 60_000;
const LOCK_LOST = 'Its lock ran out.';

/** The conversations that this server holds: each is in its memory for just as long as it has the job. */
export class Holder {
  readonly tenures = new Map<string, JobTenure>();
  private readonly endings = new Set<Promise<unknown>>();
  private readonly watchdog = setInterval(() => this.watch(), TICK_MS);
  private leaving = false;
  private left = false;

  constructor(
    private readonly jobs: Jobs,
    private readonly news: News,
    private readonly store: Store,
    private readonly conversations: Conversations,
    private readonly answerHere: Answer,
  ) {
    news.on('sought', (_, id) => {
      const tenure = this.tenures.get(id);
      if (tenure?.open && tenure.isLocked && !this.leaving) news.tell('held', id);
    });
    void this.keepLocks();
  }

  async hold(job: Job, lockedAt: number): Promise<void> {
    const { id, stalledCounter, data } = job;
    if (this.leaving) return this.track(job.moveToWait(job.token));
    this.tenures.get(id)?.giveUp(LOCK_LOST);
    const tenure = new JobTenure(job, lockedAt, {
      store: this.store,
      renew: (one) => this.renew([one]),
      giveUp: (one, cause) => this.giveUp(one, cause),
    });
    this.tenures.set(id, tenure);
    log[stalledCounter || data.handedOver ? 'info' : 'debug']('This server holds a conversation.', {
      conversation: id,
    });
    // Recovery's first event fences a former holder. One that cannot be loaded is set aside, which ends its job.
    await this.conversations
      .use(id, () => {})
      .catch((error) => tenure.over || error.code === 'not_found' || log.error(error, { conversation: id }));
    if (tenure.over || this.leaving) return;
    if (data.handedOver) this.mark(tenure);
    tenure.open = true;
    this.news.tell('held', id);
    this.endIfUnused(id);
  }

  async answer(request: Request, stream?: Stream): Promise<unknown> {
    const tenure = this.tenures.get(request.conversation);
    if (!tenure?.open || this.leaving) throw new Moved(false);
    try {
      return await tenure.during(request.kind, () => this.answerHere(request, stream));
    } catch (error) {
      throw this.leaving && error instanceof Refusal ? new Moved(true) : error;
    } finally {
      this.endIfUnused(request.conversation);
    }
  }

  /** A job ends only if the store says that its team is at rest, so no working team is ever without one. */
  endIfUnused(id: string): void {
    const tenure = this.tenures.get(id);
    if (!tenure || tenure.isBusy || this.conversations.has(id)) return;
    this.end(tenure, async ({ job }) => {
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
    for (const tenure of this.tenures.values())
      this.end(tenure, async ({ job, open }) => {
        if (open) await job.updateData({ lastAlive: Date.now(), handedOver: true });
        await job.moveToWait(job.token);
      });
    while (this.endings.size > 0) await Promise.all(this.endings);
    this.left = true;
  }

  /** Drops the conversation as a crash would. Whoever gets the job next, this server or another, recovers it. */
  private giveUp(tenure: JobTenure, cause: string): void {
    if (tenure.over) return;
    const { id, token } = tenure.job;
    log.warn('This server has let go of a conversation, for the queue to place again.', { conversation: id, cause });
    // A store that refuses even recovery's events must not be asked without a break.
    this.end(tenure, ({ job, open }) => sleep(open ? 0 : TICK_MS).then(() => job.moveToWait(token)));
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

  private end(tenure: JobTenure, settleJob: (tenure: JobTenure) => Promise<unknown>): void {
    this.tenures.delete(tenure.job.id);
    tenure.end();
    this.track(settleJob(tenure).finally(() => this.news.tell('released', tenure.job.id)));
  }

  /** If this fails, the job is another server's already, or its lock runs out and it returns to the queue. */
  private track(ending: Promise<unknown>): void {
    const tracked: Promise<unknown> = ending
      .catch((error) => log.debug(error))
      .then(() => this.endings.delete(tracked));
    this.endings.add(tracked);
  }

  /** Locks run out by the wall clock, which servers share. Renewing them must go on even if that is set back. */
  private async keepLocks(): Promise<void> {
    for (let renewedAt = performance.now(), steadySince = -Infinity; !this.left; await beforeRetry())
      try {
        if (performance.now() - renewedAt >= TICK_MS) {
          const askedAt = performance.now();
          await this.renew([...this.tenures.values()]);
          // After an outage every lock has run out, so all servers get the time to renew theirs before any is judged.
          if (performance.now() - renewedAt > LOCK_MS) steadySince = performance.now();
          renewedAt = askedAt;
        }
        if (renewedAt - steadySince > TICK_MS) await this.jobs.requeueStalled();
      } catch (error) {
        reportFault(error);
      }
  }

  private async renew(tenures: JobTenure[]): Promise<void> {
    const askedAt = Date.now();
    const lost = new Set(await this.jobs.renew(tenures.map(({ job }) => job)));
    for (const tenure of tenures)
      if (lost.has(tenure.job.id)) tenure.giveUp(LOCK_LOST);
      else tenure.lockedAt = Math.max(tenure.lockedAt, askedAt);
  }

  private watch(): void {
    for (const tenure of this.tenures.values())
      if (Date.now() - tenure.lockedAt > CUT_OFF_MS) tenure.giveUp('Its lock could not be renewed.');
      else if (tenure.open && Date.now() - tenure.markedAt > MARK_MS) this.mark(tenure);
  }

  /** A team may rightly be silent for long, so its own events cannot tell the next holder how long it lay unheld. */
  private mark(tenure: JobTenure): void {
    tenure.markedAt = Date.now();
    tenure.job.updateData({ lastAlive: tenure.markedAt }).catch((error) => tenure.over || reportFault(error));
  }
}
