import { LRUCache } from 'lru-cache';

/**
 * Keeps the results of the latest `max` reads, since an open preview asks again every few seconds. A failure may pass,
 * as when memory was short. It is kept only as long as it took, so that a file that hangs the reader leaves it to others
 * half of the time.
 */
export function recentReads<Result>(max: number): (key: string, read: () => Promise<Result>) => Promise<Result> {
  const results = new LRUCache<string, Promise<Result>>({ max });
  return (key, read) => {
    const known = results.get(key);
    if (known) return known;
    const startedAt = performance.now();
    const result = read();
    results.set(key, result);
    result.catch(() => results.set(key, result, { ttl: Math.ceil(performance.now() - startedAt) }));
    return result;
  };
}
