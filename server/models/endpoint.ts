import type { Provider, Quirks } from '../../shared/api/models.ts';

/** Everything that an adapter needs to call one model. */
export interface Endpoint {
  provider?: Provider;
  baseUrl: string;
  apiKey?: string;
  model: string;
  quirks: Required<Quirks>;
  /** It runs on the user's own machine or network, where it may be slow and take one request at a time. */
  local: boolean;
  /** In seconds. */
  silenceTimeout: number;
  /** What no reply or error may show. */
  secrets(): string[];
}

/** A base URL without the password or query that it may carry. */
export function publicUrl(baseUrl: string): string {
  const { origin, pathname } = new URL(baseUrl);
  return origin + pathname.replace(/\/$/, '');
}

/** What paths are added to, and the query that follows them. People often paste the whole address of an API. */
export function splitUrl(baseUrl: string): { root: string; query: Record<string, string> } {
  const url = new URL(baseUrl);
  const query = Object.fromEntries(url.searchParams);
  url.search = url.hash = '';
  return { root: url.href.replace(/(\/chat\/completions|\/responses|\/messages)?\/*$/, ''), query };
}
