// Deliveries to a schedule's webhook, signed as GitHub signs them.
import { createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { type Delivered, WEBHOOK_LIMITS } from '../../../shared/api/schedules.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Repository, StoredSchedule } from './repository.ts';

const HOUR_MS = 3_600_000;

export interface Delivery {
  body: Buffer;
  /** The headers `X-Hub-Signature-256` and `X-GitHub-Event`. */
  signature?: string;
  event?: string;
}

export const newSecret = (): string => randomBytes(32).toString('hex');

function isSignedWith(secret: string, { body, signature = '' }: Delivery): boolean {
  const expected = Buffer.from(`sha256=${createHmac('sha256', secret).update(body).digest('hex')}`);
  const given = Buffer.from(signature.toLowerCase());
  return given.length === expected.length && timingSafeEqual(given, expected);
}

/** What the team reads. Unless told otherwise, GitHub sends its JSON as the form field `payload`. */
function dataOf({ body, event = '' }: Delivery): string {
  const text = new TextDecoder().decode(body);
  const payload = text.startsWith('payload=') ? (new URLSearchParams(text).get('payload') ?? '') : text;
  return `A webhook delivered this${/^\w{1,50}$/.test(event) ? `, as the event ${event}` : ''}:\n${payload}`;
}

function refuseIfOverLimit({ paused, waiting = [], received = [] }: StoredSchedule): void {
  const { perHour, waiting: mostWaiting } = WEBHOOK_LIMITS;
  if (paused) throw new Refusal('conflict', 'The schedule is paused. Resume it, and deliver this again.');
  if (received.filter(({ at }) => at > Date.now() - HOUR_MS).length >= perHour)
    throw new Refusal('rate_limited', `A webhook takes ${perHour} deliveries in an hour.`);
  if (waiting.length >= mostWaiting)
    throw new Refusal('rate_limited', `${mostWaiting} deliveries already wait for their runs, which is the limit.`);
}

/** One write both remembers a delivery and queues it, so it runs once whatever crashes and whichever server gets it. */
export async function receive(repository: Repository, id: string, delivery: Delivery): Promise<Delivered> {
  // The signature covers only the body. Whoever replays one can change `X-GitHub-Delivery`, so that tells nothing.
  const digest = hash('sha256', delivery.body, 'base64url').slice(0, 22);
  let outcome: Delivered['outcome'] = 'ignored';

  await repository.change(id, (schedule) => {
    const { secret, waiting = [], received = [] } = schedule;
    if (!secret) throw new Refusal('not_found', 'This schedule has no webhook.');
    if (repository.wasRevoked(secret))
      throw new Refusal(
        'unauthorized',
        "This webhook's secret came back with a backup, and is revoked. Make a new one.",
      );
    if (!isSignedWith(secret, delivery))
      throw new Refusal('unauthorized', "X-Hub-Signature-256 is not this body's signature with the webhook's secret.");
    // GitHub sends this when a webhook is added.
    if (delivery.event === 'ping') return schedule;
    outcome = received.some((earlier) => earlier.digest === digest) ? 'repeated' : 'queued';
    if (outcome === 'repeated') return schedule;
    refuseIfOverLimit(schedule);
    // An alarm is known by its time, so no two deliveries may share one.
    const at = Math.max(Date.now(), (received.at(-1)?.at ?? 0) + 1);
    return {
      ...schedule,
      waiting: [...waiting, { at, data: dataOf(delivery) }],
      received: [...received, { at, digest }].slice(-WEBHOOK_LIMITS.remembered),
    };
  });
  return { outcome };
}
