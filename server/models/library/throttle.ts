import type { ModelError } from '../../team/ports.ts';

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;

/** How long a provider that is limiting requests, or overloaded, is to be left alone. Times are on the monotonic clock. */
export class Throttle {
  private refusedAt = 0;
  private endsAt = 0;
  private refusals = 0;

  get remainingMs(): number {
    return Math.max(this.endsAt - performance.now(), 0);
  }

  /** A request that was sent before the latest refusal says nothing of the time since. */
  succeeded(sentAt: number): void {
    if (sentAt > this.refusedAt) this.refusals = this.endsAt = 0;
  }

  failed(sentAt: number, { details }: ModelError): void {
    if (!details.busy) return;
    // Requests that were in flight together count as one refusal.
    if (sentAt > this.refusedAt) this.refusals++;
    const backoff = Math.min(FIRST_WAIT_MS * 2 ** Math.max(this.refusals - 1, 0), LONGEST_WAIT_MS);
    this.refusedAt = performance.now();
    this.endsAt = Math.max(this.endsAt, this.refusedAt + (details.retryAfterMs ?? backoff));
  }
}
