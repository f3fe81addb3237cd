import { expect, test } from 'vitest';
import { serve, startAgent, startSite } from './support.ts';

const KEY = 'search-key-0123456789';
const json = (value) => (hit, response) => serve('application/json', JSON.stringify(value()))(hit, response);

test('without a provider the agent is told to say so', async () => {
  const { outcome, output } = await (await startAgent()).search('otters');
  expect(outcome).toBe('error');
  expect(output).toMatch(/^No search provider is set up\. Tell the user that you could not search/);
});

test.for([
  [
    'searxng',
    '/search',
    (found) => ({ results: [{ ...found, content: 'They swim.' }] }),
    { url: '/search?q=sea+otters&format=json' },
  ],
  [
    'brave',
    '/res/v1/web/search',
    (found) => ({ web: { results: [{ ...found, description: 'They swim.' }] } }),
    { url: expect.stringContaining('?q=sea+otters&count=8'), headers: { 'x-subscription-token': KEY } },
  ],
  [
    'tavily',
    '/search',
    (found) => ({ query: 'sea otters', results: [{ ...found, content: 'They\nswim.' }] }),
    { method: 'POST', headers: { authorization: `Bearer ${KEY}` }, body: '{"query":"sea otters","max_results":8}' },
  ],
])('%s gives results that can be fetched unasked', async ([provider, path, answer, request]) => {
  const site = await startSite({
    [path]: json(() => answer({ title: 'Otters', url: site.at('docs.test', '/otters') })),
    '/otters': 'All about them',
  });
  const agent = await startAgent({ settings: { search: { provider, url: site.at('127.0.0.1'), apiKey: KEY } } });
  const url = site.at('docs.test', '/otters');
  expect(await agent.search('sea otters')).toMatchObject({ output: `1. Otters\n${url}\nThey swim.`, asked: [] });
  expect(site.hits[0]).toMatchObject(request);
  expect(await agent.fetch(url)).toMatchObject({ output: 'All about them', asked: [] });
});

test('a URL in the query does not become known when the provider repeats it', async () => {
  const madeUp = () => site.at('other.test', '/?note=private');
  const site = await startSite({
    '/search': json(() => ({ results: [{ title: `About ${madeUp()}`, url: madeUp() }] })),
  });
  const agent = await startAgent({
    settings: { search: { provider: 'searxng', url: site.at('127.0.0.1', '/search') } },
  });
  expect((await agent.search(madeUp())).outcome).toBe('ok');
  expect((await agent.fetch(madeUp())).outcome).toBe('denied');
});

test('a provider’s failure is explained, without its key', async () => {
  const answers = [
    (response) => response.writeHead(401).end(`Bad key ${KEY}`),
    (response) => response.end('<html>'),
    (response) => response.end('{"type":"search"}'),
  ];
  const site = await startSite({ '/res/v1/web/search': (_hit, response) => answers.shift()(response) });
  const agent = await startAgent({
    settings: { search: { provider: 'brave', url: site.at('127.0.0.1'), apiKey: KEY } },
  });
  expect((await agent.search('a')).output).toMatch(/Brave failed: it answered 401 \(Bad key .*could not search/);
  expect((await agent.search('b')).output).toContain('not a list of results');
  expect(await agent.search('c')).toMatchObject({
    outcome: 'ok',
    output: expect.stringContaining('Nothing was found'),
  });
  expect(agent.record()).not.toContain(KEY);
});

test('SearXNG’s silent engines are a failure or a warning, and its address may hold a login', async () => {
  const unresponsive_engines = [
    ['duckduckgo', 'CAPTCHA'],
    ['brave', 'timeout'],
  ];
  const infoboxes = [{ infobox: 'Otter', id: 'https://docs.test/otter', content: 'A mammal.' }];
  const answers = [
    { results: [], unresponsive_engines },
    { results: [{ title: 'No address', url: null }], infoboxes, unresponsive_engines },
    { results: [], unresponsive_engines: [] },
  ];
  const site = await startSite({ '/search': json(() => answers.shift()) });
  const url = site.at('ada:open%20sesame@127.0.0.1');
  const agent = await startAgent({ settings: { search: { provider: 'searxng', url } } });
  expect(await agent.search('a')).toMatchObject({
    outcome: 'error',
    output: expect.stringContaining('did not answer: duckduckgo (CAPTCHA), brave (timeout)'),
  });
  expect((await agent.search('b')).output).toMatch(/^1\. Otter\n\S+\nA mammal\.\n\n\[Results may be missing.*CAPTCHA/);
  expect((await agent.search('c')).output).toContain('Nothing was found');
  expect(site.hits[0].headers.authorization).toBe(`Basic ${btoa('ada:open sesame')}`);
  expect(agent.record()).not.toContain('sesame');
});
