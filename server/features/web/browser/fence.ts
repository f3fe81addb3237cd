// What the pages of one profile may connect to by themselves.
import { Refusal } from '../../../../shared/protocol/refusal.ts';
import type { Scope } from '../../../team/tool.ts';
import { type Place, targetOf } from '../places.ts';
import type { Route, Rules } from '../rules.ts';
import { startProxy } from './proxy.ts';

/**
 * `public`: it has shown only public pages, which load from any public host, and from no private one unless granted.
 * `approved`: it has shown a private page, which the team may have written, so every host needs consent.
 * `granted`: it has held a secret, so it reaches only granted hosts.
 */
export type Reach = 'public' | 'approved' | 'granted';

const MAX_FAILURES = 100;

export type Fence = Awaited<ReturnType<typeof createFence>>;

export async function createFence(scope: Scope, rules: Rules) {
  let reach: Reach = 'public';
  let wary = false;
  const failures = new Map<string, unknown>();
  const isGranted = (place: Place): boolean => rules.grantOf(scope).covers(place);
  const trustsPages = (): boolean => reach === 'public' && !wary;

  async function admit(place: Place): Promise<Route> {
    if (reach === 'granted' && !isGranted(place))
      throw new Refusal('forbidden', 'The browser holds a secret, so it reaches only granted hosts.');
    const route = await rules.admit(place, scope, trustsPages());
    if (reach !== 'approved' && (route.zone === 'own' || (route.zone === 'private' && !isGranted(place))))
      throw new Refusal('forbidden', 'This page may not reach a private address.');
    return route;
  }
  const proxy = await startProxy(admit, (place, error) => {
    if (failures.size === MAX_FAILURES) failures.clear();
    failures.set(targetOf(place), error);
  });

  return {
    port: proxy.port,
    close: proxy.close,
    /** Why connections failed, by host. */
    failures,
    reach: (): Reach => reach,
    trustsPages,
    /** A profile's reach never widens, since its pages and workers live on. */
    narrow(to: Exclude<Reach, 'public'>): void {
      if (reach === to || reach === 'granted') return;
      reach = to;
      proxy.cut((place) => to === 'approved' || !isGranted(place));
    },
    /** While a URL that the model composed is loading, a redirect could carry its words to any host. */
    setWary(value: boolean): void {
      if (value && reach === 'public') proxy.cut(() => true);
      wary = value;
    },
  };
}
