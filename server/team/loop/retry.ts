// When a model call that failed is tried again. An agent's rounds and a guardrail's judge follow the same rule.
import { messageOf } from '../../../shared/util/text.ts';
import { ModelError } from '../ports.ts';

const FIRST_WAIT_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;
/** A provider that asks for a longer wait than this is treated as down. */
const LONGEST_WAIT_MS = 5 * 60_000;

export const asModelError = (thrown: unknown): ModelError =>
  thrown instanceof ModelError ? thrown : new ModelError('fatal', messageOf(thrown));

/** The time of the next attempt after this one has failed, or else why there is none. `attempt` counts from 1. */
export function nextAttempt(
  { kind, message, details }: ModelError,
  attempt: number,
  maxAttempts: number,
): { retryAt: number; failure?: undefined } | { retryAt?: undefined; failure: string } {
  const jitter = 1 + Math.random() / 4;
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** (attempt - 1), LONGEST_BACKOFF_MS) * jitter;
  // What follows an overflow is a shorter request, which need not wait.
  const delay = kind === 'overflow' ? 0 : Math.max(details.retryAfterMs ?? 0, backoff);
  const isTooLong = delay > LONGEST_WAIT_MS;
  if (kind !== 'fatal' && attempt < maxAttempts && !isTooLong) return { retryAt: Date.now() + Math.ceil(delay) };
  const wait = isTooLong ? ` The provider asks for a wait of ${Math.ceil(delay / 60_000)} minutes.` : '';
  return { failure: `${message}${wait}${attempt > 1 ? ` (${attempt} attempts)` : ''}` };
}
