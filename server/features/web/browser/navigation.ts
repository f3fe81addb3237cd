// The proxy refuses any host that needs consent. When that stops a navigation, this file asks the user and tries again.
import { Refusal } from '../../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../../shared/util/text.ts';
import type { ToolContext } from '../../../team/tool.ts';
import { endpointOf, targetOf, webUrl } from '../endpoints.ts';
import type { WebPolicy } from '../policy.ts';
import { withSecrets } from '../secrets.ts';
import type { Session } from './session.ts';
import type { Slot } from './sessions.ts';

const MAX_RETRIES = 10;

/** Runs an action that may navigate, and waits until the navigation has ended. */
export async function navigating(
  session: Session,
  context: ToolContext,
  policy: WebPolicy,
  first: () => Promise<unknown>,
): Promise<void> {
  const { firewall } = session;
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
    const endpoint = endpointOf(webUrl(session.failed));
    const failure = firewall.failures.get(targetOf(endpoint)) ?? 'the connection was lost';
    firewall.failures.delete(targetOf(endpoint));
    if (!(failure instanceof Refusal)) throw new Error(`Could not open ${targetOf(endpoint)}: ${messageOf(failure)}`);
    if (firewall.reach() === 'granted')
      throw new Refusal('forbidden', `${targetOf(endpoint)} was not opened. ${failure.message}`);
    const { zone } = await policy.request(endpoint, context, firewall.trustsPages());
    const isGrantedPrivate = zone === 'private' && policy.grantOf(context).covers(endpoint);
    if (zone !== 'public' && !isGrantedPrivate) firewall.narrow('approved');
    // Reloading an error page repeats the request that failed, with any form that it sent.
    attempt = async () => {
      await session.page()?.reload({ waitUntil: 'commit', signal });
      firewall.setLoadsComposedUrl(false);
    };
  }
  throw new Error(`Gave up after ${MAX_RETRIES} redirects.`);
}

export async function open(given: string, slot: Slot, context: ToolContext, policy: WebPolicy): Promise<Session> {
  const written = webUrl(given);
  const url = await withSecrets(written, context, policy);
  const endpoint = endpointOf(url);
  const known = context.knowsUrl(url.href);
  const { zone } = await policy.request(endpoint, context, known);

  const granted = zone !== 'own' && policy.grantOf(context).covers(endpoint);
  const reach = slot.session?.page() && slot.session.firewall.reach();
  const canReuse = reach === 'public' || (reach && granted) || (reach === 'approved' && zone !== 'public');
  const session = (canReuse && slot.session) || (await slot.renew());
  const { firewall } = session;
  if (url !== written) firewall.narrow('granted');
  else if (zone !== 'public') firewall.narrow('approved');

  Object.assign(session, { errors: [], unseen: 0, shown: undefined });
  firewall.setLoadsComposedUrl(!known);
  try {
    await navigating(session, context, policy, async () => {
      await session.page()?.goto(url.href, { waitUntil: 'commit', signal: context.signal });
      firewall.setLoadsComposedUrl(false);
    });
  } catch (error) {
    // The tab may yet arrive, or go back to, where the redirect led.
    if (!known) firewall.narrow('approved');
    throw error;
  } finally {
    firewall.setLoadsComposedUrl(false);
  }
  return session;
}
