// When a model call that failed is tried again. An agent's rounds and a guardrail's judge follow the same rule.
import { messageOf } from '../../../shared/util/text.ts';
import { ModelError } from '../ports.ts';

const FIRST_WAIT_MS = 500;
const LONGEST_BACKOFF_MS = 60_000;
/** A provider that asks for a longer wait than this is treated as down. */
export const LONGEST_WAIT_MS = 5 * 60_000;
/** A limit for each minute is ordinary for a team. With five attempts by default, this outlasts one for eight minutes. */
const BUSY_ATTEMPTS_FACTOR = 3;

export const asModelError = (thrown: unknown): ModelError =>
  thrown instanceof ModelError ? thrown : new ModelError('fatal', messageOf(thrown));

/** The wait after this many failures in a row, where the provider asks for none. */
export const backoffMs = (failures: number): number =>
  Math.min(FIRST_WAIT_MS * 2 ** (failures - 1), LONGEST_BACKOFF_MS);

/** The time of the next attempt after this one has failed, or else why there is none. `attempt` counts from 1. */
export function nextAttempt(
  { kind, message, details }: ModelError,
  attempt: number,
  maxAttempts: number,
): { retryAt: number; failure?: undefined } | { retryAt?: undefined; failure: string } {
  // What follows an overflow is a shorter request, which need not wait.
  const delay = kind === 'overflow' ? 0 : Math.max(details.retryAfterMs ?? 0, backoffMs(attempt));
  // Agents that were given the same wait must not all come back at once.
  const jitter = (Math.random() * Math.min(delay, LONGEST_BACKOFF_MS)) / 4;
  const isTooLong = delay > LONGEST_WAIT_MS;
  const hasAttempts = attempt < maxAttempts * (details.busy ? BUSY_ATTEMPTS_FACTOR : 1);
  if (kind !== 'fatal' && hasAttempts && !isTooLong) return { retryAt: Date.now() + Math.ceil(delay + jitter) };
  const wait = isTooLong ? ` The provider asks for a wait of ${Math.ceil(delay / 60_000)} minutes.` : '';
  return { failure: `${message}${wait}${attempt > 1 ? ` (${attempt} attempts)` : ''}` };
}
