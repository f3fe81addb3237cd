import { z } from 'zod';
import type { Settings } from '../../../shared/api/settings.ts';
import { timeoutSignal } from '../../../shared/util/clock.ts';
import { headline, messageOf } from '../../../shared/util/text.ts';
import { tryParseJson } from '../../../shared/util/unless-fails.ts';
import { takeLogin } from '../../platform/take-login.ts';
import type { PreparedCall, Tool } from '../../team/tool.ts';
import { markEchoedUrls } from './known-urls.ts';

const parameters = z.object({ query: z.string().trim().min(1).max(400) });

const COUNT = 8;
const SECONDS = 20;
const SAY_SO = 'Tell the user that you could not search the web, and do not present what you recall as found.';

const Result = z.object({
  url: z.string().nullish(),
  title: z.string().nullish(),
  content: z.string().nullish(),
  description: z.string().nullish(),
});
const Listed = z.object({ results: z.array(Result) });

/** SearXNG asks other engines. It answers 200 even if all of them fail, and lists what encyclopedias say apart. */
const Gathered = Listed.extend({
  infoboxes: z
    .array(z.object({ infobox: z.string(), id: z.string().nullish(), content: z.string().nullish() }))
    .catch([]),
  unresponsive_engines: z.array(z.array(z.unknown())).catch([]),
}).transform(({ results, infoboxes, unresponsive_engines: engines }) => ({
  results: [...infoboxes.map(({ infobox, id, content }) => ({ title: infobox, url: id, content })), ...results],
  silent: headline(engines.map(([engine, cause]) => `${engine} (${cause})`).join(', '), 500),
}));

interface Provider {
  name: string;
  usualUrl?: string;
  /** Follows an address that does not already end in `/search`. */
  path: string;
  request(
    query: string,
    apiKey: string,
  ): { search?: Record<string, string>; headers?: Record<string, string>; body?: object };
  /** `silent` names the engines behind it that did not answer. */
  answer: z.ZodType<z.infer<typeof Listed> & { silent?: string }>;
  hints?: Record<number, string>;
}

const PROVIDERS: Record<NonNullable<Settings['search']>['provider'], Provider> = {
  searxng: {
    name: 'SearXNG',
    path: '/search',
    request: (q) => ({ search: { q, format: 'json' } }),
    answer: Gathered,
    hints: { 403: 'its settings.yml must list json under search.formats', 429: 'its limiter refuses this address' },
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
  const login = takeLogin(url);
  const response = await fetch(url, {
    method: body ? 'POST' : 'GET',
    headers: { accept: 'application/json', ...login, ...headers },
    body: body && JSON.stringify(body),
    // A redirect would take the key along, and SearXNG answers a query such as `!!g words` with one to another site.
    redirect: 'manual',
    signal: AbortSignal.any([stop, timeoutSignal(SECONDS * 1000)]),
  });
  const text = await response.text();
  if (!response.ok)
    throw new Error(`it answered ${response.status} (${provider.hints?.[response.status] ?? headline(text, 300)})`);
  const { data } = provider.answer.safeParse(tryParseJson(text));
  if (!data) throw new Error('its answer is not a list of results');
  const results = data.results.filter((result) => result.url).slice(0, COUNT);
  if (results.length === 0 && data.silent) throw new Error(`these engines did not answer: ${data.silent}`);
  return { results, silent: data.silent };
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
        const { results, silent } = await ask(provider, new URL(url), apiKey, query, signal).catch((error: Error) => {
          throw new Error(`The search with ${provider.name} failed: ${messageOf(error.cause ?? error)}. ${SAY_SO}`);
        });
        const entries = results.map(({ url, title, content, description }, index) =>
          `${index + 1}. ${headline(title ?? '', 200)}\n${url}\n${headline(content ?? description ?? '', 500)}`.trim(),
        );
        if (silent) entries.push(`[Results may be missing, since these engines did not answer: ${silent}]`);
        return markEchoedUrls(entries.join('\n\n'), query) || 'Nothing was found. Try other words.';
      },
    };
  },
});
