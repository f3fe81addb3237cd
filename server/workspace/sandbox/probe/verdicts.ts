// Runs the probe as seldom as it can, and keeps what it found.
import { isInstalled } from '../support.ts';
import type { Verdict } from './probe.ts';

/** A failure may pass, or be mended by someone who then tells only another server. */
const FAILURE_LASTS_MS = 60_000;

export function createVerdicts(probe: (closing: AbortSignal) => Promise<Verdict>) {
  const closing = new AbortController();
  let latest: Verdict | undefined;
  let probedAt = 0;
  let probing: Promise<Verdict> | undefined;

  function renew(): Promise<Verdict> {
    probing ??= probe(closing.signal)
      .then((verdict) => {
        [latest, probedAt] = [verdict, performance.now()];
        return verdict;
      })
      .finally(() => {
        probing = undefined;
      });
    return probing;
  }

  return {
    renew,
    /** Nothing until the first probe has ended. */
    latest: (): Verdict | undefined => latest,
    /** Probes if that is due. */
    async current(): Promise<Verdict> {
      const holds = latest?.support ? isInstalled(latest.support) : performance.now() - probedAt < FAILURE_LASTS_MS;
      return probing ?? (latest && holds ? latest : renew());
    },
    async close(): Promise<void> {
      closing.abort();
      await probing;
    },
  };
}
