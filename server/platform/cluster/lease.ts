import { messageOf } from '../../../shared/util/text.ts';
import type { Lease } from '../../team/journal/conversation.ts';
import type { Absence } from '../../team/journal/recovery.ts';
import type { Store } from '../../team/ports.ts';
import { type Job, LOCK_MS } from './jobs.ts';
import { Moved, type Request } from './request.ts';

interface LeaseHost {
  store: Store;
  /** Ends the lease if its lock is lost. */
  renew(lease: JobLease): Promise<void>;
  giveUp(lease: JobLease, cause: string): void;
}

/** The time for which this server has a conversation's job. */
export class JobLease implements Lease {
  readonly absence: Absence;
  readonly store: Store;
  /** The conversation is loaded, any former server is fenced, and the other servers have been told. */
  open = false;
  over = false;
  /** When the job was last marked as held by a live server. */
  markedAt: number;
  /** For each request in flight, a function that rejects it. */
  private readonly requests = new Set<() => void>();
  /** These last until the lease ends, so it cannot wait for them. */
  private readonly subscriptions = new Set<() => void>();

  constructor(
    readonly job: Job,
    /** When the lock was last asked for, and then given. */
    public lockedAt: number,
    private readonly host: LeaseHost,
  ) {
    this.absence = { lastAlive: 0, ...job.data };
    this.markedAt = job.data.lastAlive ?? Date.now();
    const { store } = host;
    // The second check is for a server that froze before it heard of its commit, and would now start the command.
    const append: Store['append'] = async (...entries) => {
      await this.confirm();
      await store.append(...entries);
      await this.confirm();
    };
    this.store = { ...store, append };
  }

  get isBusy(): boolean {
    return !this.open || this.requests.size > 0;
  }

  get isLocked(): boolean {
    return Date.now() - this.lockedAt < LOCK_MS;
  }

  /** Rejects unless the job is still this server's. That costs nothing while the lock is fresh. */
  async confirm(): Promise<void> {
    if (!this.over && !this.isLocked) await this.host.renew(this).catch((error) => this.giveUp(messageOf(error)));
    if (this.over) throw new Moved(false);
  }

  /** Rejects with `Moved` if the lease ends first. */
  async during(kind: Request['kind'], work: () => Promise<unknown>): Promise<unknown> {
    const rejecters = kind === 'subscribe' ? this.subscriptions : this.requests;
    await this.confirm();
    if (this.over) throw new Moved(false);
    let rejectMoved = (): void => {};
    return new Promise((resolve, reject) => {
      rejectMoved = () => reject(new Moved(true));
      rejecters.add(rejectMoved);
      work().then(resolve, reject);
    }).finally(() => rejecters.delete(rejectMoved));
  }

  giveUp(cause: string): void {
    this.host.giveUp(this, cause);
  }

  end(): void {
    this.over = true;
    for (const rejectMoved of [...this.requests, ...this.subscriptions]) rejectMoved();
  }
}
