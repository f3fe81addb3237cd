import { backoffMs, LONGEST_WAIT_MS } from '../../team/loop/retry.ts';
import { ModelError } from '../../team/ports.ts';

/** Shares the wait that a busy provider gave one agent with all who call that model. Times are on the monotonic clock. */
export class Throttle {
  private refusedAt = 0;
  private endsAt = 0;
  private refusals = 0;

  /** During a wait, fails as the provider would, without adding to its load. */
  check(model: string): void {
    const retryAfterMs = Math.ceil(this.endsAt - performance.now());
    if (retryAfterMs <= 0) return;
    const message = `The provider of ${model} is busy, so every agent on that model waits.`;
    throw new ModelError('temporary', message, { busy: true, refused: true, retryAfterMs });
  }

  /** A request that was sent before the latest refusal says nothing of the time since. */
  succeeded(sentAt: number): void {
    if (sentAt > this.refusedAt) this.refusals = this.endsAt = 0;
  }

  failed(sentAt: number, { details: { busy, retryAfterMs } }: ModelError): void {
    // Nobody sits out a longer wait, and each agent should get the provider's own reason for it.
    if (!busy || (retryAfterMs ?? 0) > LONGEST_WAIT_MS) return;
    // Requests that were in flight together count as one refusal.
    if (sentAt > this.refusedAt) this.refusals++;
    this.refusedAt = performance.now();
    this.endsAt = Math.max(this.endsAt, this.refusedAt + (retryAfterMs ?? backoffMs(this.refusals)));
  }
}
