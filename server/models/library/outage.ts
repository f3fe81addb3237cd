import type { ModelError } from '../../team/ports.ts';
import { NO_CREDIT_LEFT } from '../transport/errors.ts';

/** Two failures each leave a model and two fallbacks a try within a round's five attempts. */
const FAILURES = 2;
const LONG_WAIT_MS = 30_000;
const DOWN_MS = 5 * 60_000;

/** Whether one model is failing. */
export class Outage {
  /** When the model is worth trying again, on a clock that cannot be set. */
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

  /** Returns whether the failure is one of an outage. */
  failed({ kind, message, details: { retryAfterMs = 0 } }: ModelError): boolean {
    const spent = kind === 'fatal' && message.includes(NO_CREDIT_LEFT);
    if (kind !== 'temporary' && !spent) return false;
    if (++this.failures < FAILURES && !spent && retryAfterMs < LONG_WAIT_MS) return false;
    this.endsAt = performance.now() + Math.max(DOWN_MS, retryAfterMs);
    return true;
  }
}
