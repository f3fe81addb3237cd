import type { Broadcasts } from './broadcasts.ts';
import { LOCK_MS, TICK_MS } from './jobs.ts';

const ROUTINE_MS = 30_000;

/**
 * Decides when to look for jobs whose lock has run out. The queue's check rewrites every active job and can deadlock
 * with a renewal, so it runs often only when a lock is in doubt, as when a server has stopped renewing.
 */
export class StallWatch {
  /** When each server that has jobs last locked them. */
  private readonly lockedAt = new Map<string, number>();
  private checkedAt = performance.now();
  private suspectUntil = 0;

  constructor(broadcasts: Broadcasts) {
    broadcasts.on('held', (server) => this.lockedAt.set(server, this.lockedAt.get(server) ?? performance.now()));
    broadcasts.on('renewed', (server, jobs) => {
      if (jobs > 0) this.lockedAt.set(server, performance.now());
      else this.lockedAt.delete(server);
    });
  }

  /** Some job may have been left without a server. Checks follow each tick until its lock must have run out. */
  suspect(): void {
    this.suspectUntil = performance.now() + LOCK_MS;
  }

  isCheckDue(): boolean {
    const now = performance.now();
    for (const [server, at] of this.lockedAt) {
      if (now - at <= LOCK_MS) continue;
      this.lockedAt.delete(server);
      this.suspect();
    }
    // The servers share the routine checks.
    const interval = this.checkedAt < this.suspectUntil ? TICK_MS : ROUTINE_MS * Math.max(this.lockedAt.size, 1);
    if (now - this.checkedAt < interval) return false;
    this.checkedAt = now;
    return true;
  }
}
