import type { ModelConnection } from '../../shared/api.ts';

/** Everything that an adapter needs to call one model. */
export interface Endpoint extends ModelConnection {
  contextWindow: number;
  /** In seconds. */
  silenceTimeout: number;
  /** The keys that no error may show. */
  secrets(): string[];
}

/** A base URL without the password or query that it may carry. */
export function publicUrl(baseUrl: string): string {
  const { origin, pathname } = new URL(baseUrl);
  return origin + pathname.replace(/\/$/, '');
}
