// The proxy never waits for a person. It refuses, and a navigation that it refused is asked for here and tried again.
import { Refusal } from '../../../../shared/protocol/refusal.ts';
import type { ToolContext } from '../../../team/tool.ts';
import { causeOf } from '../download.ts';
import { placeOf, targetOf, webUrl } from '../places.ts';
import type { Rules } from '../rules.ts';
import { withSecrets } from '../secrets.ts';
import type { Session } from './session.ts';
import type { Seat } from './sessions.ts';

const MAX_RETRIES = 10;

/** Runs what may navigate, and sees the navigation through. */
export async function navigating(
  session: Session,
  context: ToolContext,
  rules: Rules,
  first: () => Promise<unknown>,
): Promise<void> {
  const { fence } = session;
  const { signal } = context;
  let attempt = first;
  for (let retries = 0; retries < MAX_RETRIES; retries++) {
    session.failed = undefined;
    const [outcome] = await Promise.allSettled([attempt()]);
    signal.throwIfAborted();
    await session.settle();
    if (!session.failed) {
      if (outcome.status === 'rejected') throw outcome.reason;
      return;
    }
    const place = placeOf(webUrl(session.failed));
    const failure = fence.failures.get(targetOf(place)) ?? 'the connection was lost';
    fence.failures.delete(targetOf(place));
    if (!(failure instanceof Refusal)) throw new Error(`Could not open ${targetOf(place)}: ${causeOf(failure)}`);
    if (fence.reach() === 'granted')
      throw new Refusal('forbidden', `${targetOf(place)} was not opened. ${failure.message}`);
    const { zone } = await rules.request(place, context, fence.trustsPages());
    if (zone !== 'public' && !(zone === 'private' && rules.grantOf(context).covers(place))) fence.narrow('approved');
    // Reloading an error page repeats the request that failed, with any form that it sent.
    attempt = async () => {
      await session.page()?.reload({ waitUntil: 'commit', signal });
      fence.setWary(false);
    };
  }
  throw new Error(`Gave up after ${MAX_RETRIES} redirects.`);
}

export async function open(given: string, seat: Seat, context: ToolContext, rules: Rules): Promise<Session> {
  const written = webUrl(given);
  const url = await withSecrets(written, context, rules);
  const place = placeOf(url);
  const known = context.knowsUrl(url.href);
  const { zone } = await rules.request(place, context, known);

  const granted = zone !== 'own' && rules.grantOf(context).covers(place);
  const reach = seat.session?.page() && seat.session.fence.reach();
  const fits = reach === 'public' || (reach && granted) || (reach === 'approved' && zone !== 'public');
  const session = (fits && seat.session) || (await seat.renew());
  const { fence } = session;
  if (url !== written) fence.narrow('granted');
  else if (zone !== 'public') fence.narrow('approved');

  Object.assign(session, { errors: [], unseen: 0, shown: undefined });
  fence.setWary(!known);
  try {
    await navigating(session, context, rules, async () => {
      await session.page()?.goto(url.href, { waitUntil: 'commit', signal: context.signal });
      fence.setWary(false);
    });
  } catch (error) {
    // The tab may yet arrive, or go back to, where the redirect led.
    if (!known) fence.narrow('approved');
    throw error;
  } finally {
    fence.setWary(false);
  }
  return session;
}
