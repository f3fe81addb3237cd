import type { ModelError } from '../../team/ports.ts';
import { ProviderError } from '../transport/errors.ts';

/** A round has five attempts, so with two failures each, a model and two fallbacks all get a try. */
const FAILURES = 2;
const LONG_WAIT_MS = 30_000;
const DOWN_MS = 5 * 60_000;

/** Whether one model is failing. */
export class Outage {
  /** When the model is worth trying again, on the monotonic clock. */
  private endsAt = 0;
  private failures = 0;

  get active(): boolean {
    return this.endsAt > 0 && this.endsAt > performance.now();
  }

  /** The same moment as a time of day. */
  get until(): number {
    return Math.round(Date.now() + this.endsAt - performance.now());
  }

  succeeded(): void {
    this.failures = this.endsAt = 0;
  }

  /** Counts a failure, and returns whether the model is now down. */
  failed(error: ModelError): boolean {
    const { retryAfterMs = 0 } = error.details;
    const noCredit = error instanceof ProviderError && error.noCredit;
    if (error.kind !== 'temporary' && !noCredit) return false;
    this.failures++;
    const isDown = noCredit || this.failures >= FAILURES || retryAfterMs >= LONG_WAIT_MS;
    if (!isDown) return false;
    this.endsAt = performance.now() + Math.max(DOWN_MS, retryAfterMs);
    return true;
  }
}
