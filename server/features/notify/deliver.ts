import { setTimeout as sleep } from 'node:timers/promises';
import type { Receiver } from '../../../shared/api/settings.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { takeLogin } from '../../platform/take-login.ts';
import { FORMATS, formatFor, type Notification } from './formats.ts';

const TIMEOUT_MS = 10_000;
export const RETRY_AFTER_MS = [2000, 30_000];

/** Why a post failed. It names only the receiver's host, because the rest of the address is a secret. */
class PostFailure extends Error {
  constructor(
    message: string,
    readonly mayPass = false,
  ) {
    super(message);
  }
}

async function post(receiver: Receiver, notification: Notification): Promise<void> {
  if (!/^https?:/i.test(receiver.url) || !URL.canParse(receiver.url))
    throw new PostFailure('Its variable is not set to an address that begins with http:// or https://.');
  const url = new URL(receiver.url);
  const { headers, body } = FORMATS[receiver.format ?? formatFor(url)](notification);
  Object.assign(headers, takeLogin(url));
  const request = { method: 'POST', headers, body, redirect: 'manual', signal: timeoutSignal(TIMEOUT_MS) } as const;
  const response = await fetch(url, request).catch((error: Error) => {
    // One that is silent may have taken the post, so it is not sent again.
    if (request.signal.aborted)
      throw new PostFailure(`${url.host} did not answer within ${TIMEOUT_MS / 1000} seconds.`);
    throw new PostFailure(`${url.host} could not be reached: ${messageOf(error.cause ?? error)}`, true);
  });
  await response.body?.cancel();
  const { ok, status } = response;
  if (!ok) throw new PostFailure(`${url.host} answered with status ${status}.`, status === 429 || status >= 500);
}

/** Posts to one receiver. After a failure that may pass, it tries again after each of the `waits`. */
export async function deliver(receiver: Receiver, notification: Notification, waits: number[] = []): Promise<void> {
  try {
    await post(receiver, notification);
  } catch (error) {
    const [wait, ...later] = waits;
    if (wait === undefined || !(error instanceof PostFailure && error.mayPass)) throw error;
    await sleep(wait, undefined, { ref: false });
    await deliver(receiver, notification, later);
  }
}
