import { z } from 'zod';
import type { Settings } from '../../../shared/api/settings.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { headline, messageOf } from '../../../shared/util/text.ts';
import type { PreparedCall, Tool } from '../../team/tool.ts';
import { markEchoedUrls } from './known-urls.ts';

const parameters = z.object({ query: z.string().trim().min(1).max(400) });

const COUNT = 8;
const SECONDS = 20;
const SAY_SO = 'Tell the user that you could not search the web, and do not present what you recall as found.';

const Results = z.array(
  z.object({
    url: z.string(),
    title: z.string().nullish(),
    content: z.string().nullish(),
    description: z.string().nullish(),
  }),
);
const Listed = z.object({ results: Results });

interface Provider {
  name: string;
  usualUrl?: string;
  /** Follows an address that does not already end in `/search`. */
  path: string;
  request(
    query: string,
    apiKey: string,
  ): { search?: Record<string, string>; headers?: Record<string, string>; body?: object };
  answer: z.ZodType<z.infer<typeof Listed>>;
  hints?: Record<number, string>;
}

const PROVIDERS: Record<NonNullable<Settings['search']>['provider'], Provider> = {
  searxng: {
    name: 'SearXNG',
    path: '/search',
    request: (q) => ({ search: { q, format: 'json' } }),
    answer: Listed,
    hints: { 403: 'its settings.yml must list json under search.formats' },
  },
  brave: {
    name: 'Brave',
    usualUrl: 'https://api.search.brave.com',
    path: '/res/v1/web/search',
    request: (q, apiKey) => ({
      search: { q, count: String(COUNT), text_decorations: 'false' },
      headers: { 'x-subscription-token': apiKey },
    }),
    // With nothing found, `web` is left out.
    answer: z.object({ web: Listed.nullish() }).transform(({ web }) => web ?? { results: [] }),
  },
  tavily: {
    name: 'Tavily',
    usualUrl: 'https://api.tavily.com',
    path: '/search',
    request: (query, apiKey) => ({
      headers: { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' },
      body: { query, max_results: COUNT },
    }),
    answer: Listed,
  },
};

async function ask(provider: Provider, url: URL, apiKey: string, query: string, stop: AbortSignal) {
  const { search = {}, headers, body } = provider.request(query, apiKey);
  if (!/\/search\/?$/.test(url.pathname)) url.pathname = url.pathname.replace(/\/$/, '') + provider.path;
  for (const [name, value] of Object.entries(search)) url.searchParams.set(name, value);
  const response = await fetch(url, {
    method: body ? 'POST' : 'GET',
    headers: { accept: 'application/json', ...headers },
    body: body && JSON.stringify(body),
    // A redirect would take the key along, and SearXNG answers a query such as `!!g words` with one to another site.
    redirect: 'manual',
    signal: AbortSignal.any([stop, timeoutSignal(SECONDS * 1000)]),
  });
  const text = await response.text();
  if (!response.ok)
    throw new Error(`it answered ${response.status} (${provider.hints?.[response.status] ?? headline(text, 300)})`);
  try {
    return provider.answer.parse(JSON.parse(text)).results.slice(0, COUNT);
  } catch {
    throw new Error('its answer is not a list of results');
  }
}

/** A call that fails, with a trait by which the page offers the set-up. */
const notSetUp = (detail: string): PreparedCall => ({
  traits: ['not-set-up'],
  run: () => Promise.reject(new Error(`No search provider is set up. ${detail}${SAY_SO}`)),
});

export const webSearch = (settings: () => Settings): Tool<z.infer<typeof parameters>> => ({
  name: 'web_search',
  description: 'Search the web.',
  parameters,
  access: 'read',
  prepare({ query }) {
    const { search } = settings();
    if (!search) return notSetUp('');
    const provider = PROVIDERS[search.provider];
    const { url = provider.usualUrl, apiKey = '' } = search;
    if (!url || (provider.usualUrl && !apiKey))
      return notSetUp(`${provider.name} lacks its ${url ? 'apiKey' : 'url'}. `);
    return {
      traits: ['finds-urls'],
      async run({ signal }) {
        const results = await ask(provider, new URL(url), apiKey, query, signal).catch((error: Error) => {
          throw new Error(`The search with ${provider.name} failed: ${messageOf(error.cause ?? error)}. ${SAY_SO}`);
        });
        const entries = results.map(({ url, title, content, description }, index) =>
          `${index + 1}. ${headline(title ?? '', 200)}\n${url}\n${headline(content ?? description ?? '', 500)}`.trim(),
        );
        return markEchoedUrls(entries.join('\n\n'), query) || 'Nothing was found. Try other words.';
      },
    };
  },
});
