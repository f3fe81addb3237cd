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

/** A base URL without the password or query that it may carry. Empty if it is none. */
export function shownUrl(baseUrl = ''): string {
  if (!URL.canParse(baseUrl)) return '';
  const { origin, pathname } = new URL(baseUrl);
  return origin + pathname.replace(/\/$/, '');
}

/** Names the model itself, whichever entry leads to it. It is stored with reasoning and with what was learned. */
export const modelIdOf = ({ quirks, baseUrl, model }: Endpoint): string =>
  `${quirks.api} ${shownUrl(baseUrl)} ${model}`;

/** What paths are added to, and the query that follows them. People often paste the whole address of an API. */
export function splitUrl(baseUrl: string): { root: string; query: Record<string, string> } {
  const url = new URL(baseUrl);
  const query = Object.fromEntries(url.searchParams);
  url.search = url.hash = '';
  return { root: url.href.replace(/(\/chat\/completions|\/responses|\/messages)?\/*$/, ''), query };
}
