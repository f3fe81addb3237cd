import type { Listing } from '../../../shared/api/conversations.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { log } from '../../platform/log.ts';

const HOUR_MS = 3_600_000;

/** Deletes conversations as a user would, once they are older than the settings allow. Any number of servers may. */
export function createRetention({ settings, store, perform }: Host): Feature {
  let timer: NodeJS.Timeout | undefined;

  function hasExpired(listing?: Listing): boolean {
    const days = settings().retentionDays;
    return Boolean(
      days && listing && listing.state !== 'working' && Date.now() - listing.updatedAt > days * 24 * HOUR_MS,
    );
  }

  async function expire(conversation: string): Promise<void> {
    // It may have been used, or deleted, since it was listed.
    if (!hasExpired(await store.find(conversation))) return;
    await perform({ type: 'delete', id: 'retention', conversation }, OWNER);
    log.info('An expired conversation was deleted.', { conversation });
  }

  function report(error: unknown): void {
    if (timer && !(error instanceof Refusal && error.code === 'not_found')) log.error(error);
  }

  async function sweep(): Promise<void> {
    if (!settings().retentionDays) return;
    for (const { id } of (await store.list()).filter(hasExpired)) if (timer) await expire(id).catch(report);
  }

  return {
    start() {
      timer = setInterval(() => sweep().catch(report), HOUR_MS).unref();
      sweep().catch(report);
    },
    async close() {
      clearInterval(timer);
      timer = undefined;
    },
  };
}
