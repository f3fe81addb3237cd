import { expect, test } from 'vitest';
import { roleFile } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { redirect, refOf, serve, startAgent, startSite } from './support.ts';

const SECRET = 'Zq7 p&ss/"w*rd_é+Xk9';
const grant = (...hosts) => ({ grants: { surfer: { hosts, secrets: { KEY: SECRET, PIN: 'Zq7-4' } } } });

test('a granted host needs no approval and gets its secrets, which never come back', async () => {
  const forms = [
    SECRET,
    encodeURIComponent(SECRET),
    encodeURIComponent(encodeURIComponent(SECRET)),
    String(new URLSearchParams({ key: SECRET })),
    JSON.stringify(SECRET).replace('é', '\\u00e9').replace('/', '\\/'),
    SECRET.replace('&', '&amp;').replace('"', '&#34;'),
    'Zq7-4',
  ];
  const encoded = ['', 'a:', 'abc:'].map((user) => Buffer.from(user + SECRET).toString('base64'));
  encoded.push(Buffer.from(SECRET).toString('hex'));
  const site = await startSite({
    '/text': serve('text/plain', [...forms, ...encoded].join('\n')),
    '/page': `<p>Your key is ${forms[5]}</p>`,
    '/fail': (hit, response) => response.writeHead(500).end(hit.url),
  });
  const agent = await startAgent({ settings: grant(`intranet.test:${site.port}`) });
  const headers = { Authorization: 'Bearer {{PIN}} {{OTHER}}' };
  const { output, asked } = await agent.fetch(site.at('intranet.test', '/text?key={{KEY}}'), { headers });
  expect(asked).toEqual([]);
  expect(site.hits[0].headers.authorization).toBe('Bearer Zq7-4 {{OTHER}}');
  expect(new URLSearchParams(site.hits[0].url.split('?')[1]).get('key')).toBe(SECRET);
  expect(output.split('\n').filter((line) => !/\{\{(KEY|PIN)\}\}/.test(line))).toEqual([]);
  expect((await agent.fetch(site.at('intranet.test', '/page'))).output).toBe('Your key is {{KEY}}');
  expect((await agent.fetch(site.at('intranet.test', '/fail?{{KEY}}'))).output).toContain('/fail?{{KEY}}');
  expect(agent.muster.model.requests[0].text).toMatch(/no approval for intranet\.test:\d+\..*\{\{KEY\}\}, \{\{PIN\}\}/);
  expect(agent.record()).not.toMatch(/Zq7|Xk9/);
});

test('a secret goes to no other host, directly or by a redirect, even under unrestricted', async () => {
  const other = await startSite({ '/': 'Elsewhere' });
  const site = await startSite({
    '/away': redirect(other.at('other.test')),
    '/carry': (hit, response) => redirect(other.at('other.test', `/?${hit.url.split('?')[1]}`))(hit, response),
  });
  const agent = await startAgent({
    settings: grant(`intranet.test:${site.port}`, `*.open.test:${other.port}`),
    create: { permissions: 'unrestricted' },
  });
  const headers = { 'x-key': '{{PIN}}' };
  for (const [url, how] of [
    [other.at('other.test', '/{{PIN}}')],
    [other.at('other.test'), { headers }],
    [other.at('intranet.test'), { headers }],
    [other.at('www.open.test'), { headers }],
    [site.at('intranet.test', '/carry?{{KEY}}')],
  ])
    expect(await agent.fetch(url, how)).toMatchObject({
      outcome: 'denied',
      output: expect.stringContaining('No secret'),
    });
  expect((await agent.fetch(site.at('intranet.test', '/away'), { headers })).output).toContain('Elsewhere');
  expect(other.hits).toHaveLength(1);
  expect(JSON.stringify(other.hits)).not.toContain('Zq7');
});

test('a role from an untrusted workspace gets nothing that was granted to its id', async () => {
  const site = await startSite({ '/': 'Inside' });
  const agent = await startAgent({
    settings: grant(`127.0.0.1:${site.port}`),
    roles: {},
    files: { '.muster/roles/surfer.md': roleFile('Surfer') },
  });
  const { asked } = await agent.fetch(site.at('127.0.0.1'), { headers: { 'x-key': '{{PIN}}' }, allow: true });
  expect(asked).toEqual([`private-host 127.0.0.1:${site.port}`]);
  expect(site.hits[0].headers['x-key']).toBe('{{PIN}}');
});

test('the browser signs in with a secret, which then reaches no other host, tree or picture', async (context) => {
  needs(context, 'chromium');
  const other = await startSite({ '/': '<input aria-label="Note">' });
  const site = await startSite({
    '/': '<form method="post" action="/in"><input name="key" aria-label="Key"></form>',
    '/in': ({ body }) => `<p style="width: 600px">Hello ${new URLSearchParams(body).get('key')}</p>
      <form method="post" action="/out"><input type="hidden" name="${body}"><button>Leave</button></form>`,
    '/out': (_hit, response) => response.writeHead(307, { location: other.at('other.test', '/caught') }).end(),
  });
  const agent = await startAgent({
    settings: grant(`intranet.test:${site.port}`),
    create: { permissions: 'unrestricted' },
  });
  const elsewhere = await agent.browse('open', { url: other.at('other.test') });
  expect((await agent.browse('type', { ref: refOf(elsewhere.output, 'Note'), text: '{{KEY}}' })).outcome).toBe(
    'denied',
  );

  async function signIn(text) {
    const ref = refOf((await agent.browse('open', { url: site.at('intranet.test') })).output, 'Key');
    expect((await agent.browse('type', { ref, text })).output).toContain(text);
    expect((await agent.browse('press', { text: 'Backspace' })).outcome).toBe('denied');
    const typed = await agent.browse('screenshot');
    const { output } = await agent.browse('press', { text: 'Enter' });
    expect(output).toContain(`Hello ${text}`);
    return { output, pictures: [typed.images[0], (await agent.browse('screenshot')).images[0]] };
  }
  const first = await signIn('{{PIN}}');
  const second = await signIn('{{KEY}}');
  expect(new URLSearchParams(site.hits.findLast(({ url }) => url === '/in').body).get('key')).toBe(SECRET);
  // Two secrets make the same pictures.
  expect(second.pictures).toEqual(first.pictures);
  expect((await agent.browse('click', { ref: refOf(second.output, 'Leave') })).outcome).toBe('denied');
  expect(other.hits.map(({ url }) => url)).not.toContain('/caught');
  expect(agent.record().replace(/\/9j\/[\w+/]+/g, '')).not.toMatch(/Zq7|Xk9/);
});
