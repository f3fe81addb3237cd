// What the pages of one profile may connect to by themselves.
import { LRUCache } from 'lru-cache';
import { Refusal } from '../../../../shared/protocol/refusal.ts';
import type { Scope } from '../../../team/tool.ts';
import { type Endpoint, targetOf } from '../endpoints.ts';
import type { Route, WebPolicy } from '../policy.ts';
import { startProxy } from './proxy.ts';

/**
 * `public`: it has shown only public pages, which load from any public host, and from no private one unless granted.
 * `approved`: it has shown a private page, which the team may have written, so every host needs consent.
 * `granted`: it has held a secret, so it reaches only granted hosts.
 */
export type Reach = 'public' | 'approved' | 'granted';

const MAX_FAILURES = 100;

export type Firewall = Awaited<ReturnType<typeof createFirewall>>;

export async function createFirewall(scope: Scope, policy: WebPolicy) {
  let reach: Reach = 'public';
  let loadsComposedUrl = false;
  const failures = new LRUCache<string, Error>({ max: MAX_FAILURES });
  const maySelfSign = new Map<string, boolean>();
  const isGranted = (endpoint: Endpoint): boolean => policy.grantOf(scope).covers(endpoint);
  const trustsPages = (): boolean => reach === 'public' && !loadsComposedUrl;

  async function admit(endpoint: Endpoint): Promise<Route> {
    if (reach === 'granted' && !isGranted(endpoint))
      throw new Refusal('forbidden', 'The browser holds a secret, so it reaches only granted hosts.');
    const route = await policy.admit(endpoint, scope, trustsPages());
    if (reach !== 'approved' && (route.zone === 'own' || (route.zone === 'private' && !isGranted(endpoint))))
      throw new Refusal('forbidden', 'This page may not reach a private address.');
    maySelfSign.set(targetOf(endpoint), route.maySelfSign);
    return route;
  }
  const proxy = await startProxy(admit, (endpoint, error) => failures.set(targetOf(endpoint), error));

  return {
    port: proxy.port,
    close: proxy.close,
    /** Why connections failed, by host. */
    failures,
    /** By host, whether the latest connection may do with a certificate that cannot be checked. */
    maySelfSign,
    reach: (): Reach => reach,
    trustsPages,
    /** A profile's reach never widens, since its pages and workers live on. */
    narrow(to: Exclude<Reach, 'public'>): void {
      if (reach === to || reach === 'granted') return;
      reach = to;
      proxy.cut((endpoint) => to === 'approved' || !isGranted(endpoint));
    },
    /** While a URL that the model composed is loading, a redirect could carry its words to any host. */
    setLoadsComposedUrl(value: boolean): void {
      if (value && reach === 'public') proxy.cut(() => true);
      loadsComposedUrl = value;
    },
  };
}
