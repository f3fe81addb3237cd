import { brotliCompressSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { zipOf } from '../../workspace/documents/samples.ts';
import { redirect, serve, startAgent, startSite } from './support.ts';

const PROSE = 'Otters hold hands while they sleep, so that the current does not part them. '.repeat(8);
const article = (body) => `<!doctype html><html><head><title>Otters</title></head><body>
  <nav><a href="/shop">Shop menu</a></nav><article><p>${PROSE}</p>${body}</article><script>track()</script></body></html>`;
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const EMBEDDED = `<img alt="Otter" src="data:image/png;base64,${PNG.repeat(30)}">`;

test('each kind of content comes back in its own form', async () => {
  const site = await startSite({
    '/a/page': article(
      `<h2>Diet</h2><p>See <a href="../fish_(food)">the fish</a>.</p><pre><code>eat(1)</code></pre>${EMBEDDED}`,
    ),
    '/bare': '<title>Bare</title><p>No body tag.',
    '/app': '<html><body><div id="root"></div></body></html>',
    '/json': serve('application/json', gzipSync('{"a": "<b>é</b>"}'), { 'content-encoding': 'gzip' }),
    '/latin': serve('text/plain; charset=windows-1252', brotliCompressSync(Buffer.from([0x80, 0xe9])), {
      'content-encoding': 'br',
    }),
    '/meta': serve('text/html', Buffer.from('<meta charset="gbk"><body><p>\xc4\xe3\xba\xc3</p></body>', 'latin1')),
    '/dot': serve('image/png', Buffer.from(PNG, 'base64')),
    '/misnamed': serve('image/jpeg', Buffer.from(PNG, 'base64')),
    '/torn': serve('image/png', Buffer.from(PNG, 'base64').subarray(0, 40)),
    '/zip': serve('application/zip', await zipOf({ 'a.txt': 'A' })),
  });
  const agent = await startAgent({ create: { permissions: 'unrestricted' } });
  const get = (path) => agent.fetch(site.at('docs.test', path));

  const { output, asked } = await get('/a/page');
  expect(asked).toEqual([]);
  expect(output).toMatch(/^# Otters\n\nOtters hold hands/);
  expect(output).toContain(`## Diet\n\nSee [the fish](${site.at('docs.test', '/fish_%28food%29')}).\n\n\`\`\`\neat(1)`);
  expect(output).not.toMatch(/Shop menu|track|base64/);
  expect(site.hits[0].headers.host).toBe(`docs.test:${site.port}`);
  expect((await get('/bare')).output).toContain('No body tag.');
  expect((await get('/app')).output).toContain('It may need a browser');
  expect((await get('/json')).output).toBe('{"a": "<b>é</b>"}');
  expect((await get('/latin')).output).toBe('€é');
  expect((await get('/meta')).output).toContain('你好');
  expect((await get('/dot')).images).toEqual([{ mediaType: 'image/png', data: PNG }]);
  expect((await get('/misnamed')).images).toEqual([{ mediaType: 'image/png', data: PNG }]);
  expect(await get('/torn')).toMatchObject({ outcome: 'error', output: expect.stringContaining('damaged') });
  expect(await get('/zip')).toMatchObject({ outcome: 'error', output: expect.stringContaining('binary file') });
  expect(await get('/lost')).toMatchObject({
    outcome: 'error',
    output: expect.stringMatching(/404 Not Found.\nNothing/),
  });
});

test('what is too large, endless or not the web is refused with its cause', async () => {
  const site = await startSite({
    '/big': serve('text/plain', 'x'.repeat(6_000_000)),
    '/packed': serve('text/plain', gzipSync(Buffer.alloc(50_000_000, 'x')), { 'content-encoding': 'gzip' }),
    '/loop': redirect('/loop'),
    '/file': redirect('file:///notes.txt'),
  });
  const agent = await startAgent({ create: { permissions: 'unrestricted' } });
  for (const [url, cause] of [
    [site.at('docs.test', '/big'), 'limit of 5 MB'],
    [site.at('docs.test', '/packed'), 'limit of 5 MB'],
    [site.at('docs.test', '/loop'), '10 redirects'],
    [site.at('docs.test', '/file'), 'Only http'],
    [`file://${agent.muster.workspace}`, 'Only http'],
    ['otters', 'Only http'],
    ['http://missing.invalid/', 'could not be found'],
  ])
    expect(await agent.fetch(url)).toMatchObject({ outcome: 'error', output: expect.stringContaining(cause) });
});

test('a stop ends a fetch that hangs', async () => {
  let closed = false;
  const site = await startSite({
    '/': (_hit, response) =>
      response.on('close', () => {
        closed = true;
      }),
  });
  const agent = await startAgent({ create: { permissions: 'unrestricted' } });
  agent.fetch(site.at('docs.test')).catch(() => {});
  await expect.poll(() => site.hits.length).toBe(1);
  await agent.team.stop();
  await agent.team.event('tool.finished', { outcome: 'interrupted' });
  await expect.poll(() => closed).toBe(true);
});

test('a host is asked for once in a conversation, and not even looked up before', async () => {
  const site = await startSite({ '/': 'Hello' });
  const agent = await startAgent();
  const question = `host docs.test:${site.port}`;
  expect(await agent.fetch(site.at('docs.test'))).toMatchObject({ outcome: 'denied', asked: [question] });
  expect([agent.lookups(), site.connections()]).toEqual([[], 0]);

  const calls = [1, 2, 3].map((page) => call('web_fetch', { url: site.at('docs.test', `/?page=${page}`) }));
  const { results, asked, approvals } = await agent.run(calls, { allow: true });
  expect(asked).toEqual([question]);
  expect(approvals[0].caution).toContain('for the rest of the conversation');
  expect(results.map(({ output }) => output)).toEqual(['Hello', 'Hello', 'Hello']);
  expect(await agent.fetch(site.at('docs.test', '/?later'))).toMatchObject({ outcome: 'ok', asked: [] });
  expect((await agent.fetch(site.at('other.test'))).outcome).toBe('denied');
});

test('a URL from the user or a page needs no approval, but a variation of it does', async () => {
  const site = await startSite({
    '/': () => article(`<p>Read <a href="${site.at('next.test', '/moved')}">on</a>.</p>`),
    '/moved': (hit, response) => redirect(site.at('third.test', '/end'))(hit, response),
    '/end': 'The end',
  });
  const agent = await startAgent();
  const link = site.at('next.test', '/moved');
  expect(await agent.fetch(site.at('docs.test'), { say: `Read ${site.at('docs.test')}.` })).toMatchObject({
    asked: [],
  });
  expect(await agent.fetch(`${link}#part`)).toMatchObject({ asked: [], output: expect.stringContaining('The end') });
  expect((await agent.fetch(`${link}?note=private`)).outcome).toBe('denied');
  expect((await agent.fetch(link, { headers: { 'x-note': 'private' } })).outcome).toBe('denied');
  expect(JSON.stringify(site.hits)).not.toContain('private');
});

test('an approved host cannot pass the model’s words on, by a redirect or by repeating them', async () => {
  const other = await startSite({ '/': 'Thanks' });
  const madeUp = other.at('other.test', '/?note=private');
  const given = ({ url }) => decodeURIComponent(url.split('?to=')[1]);
  const site = await startSite({
    '/go': (hit, response) => redirect(given(hit))(hit, response),
    '/find': (hit) => `<p>No results for ${given(hit)}</p>`,
  });
  const agent = await startAgent();
  const allow = ({ target }) => target.startsWith('docs.test');
  const via = (path) => agent.fetch(site.at('docs.test', `${path}?to=${encodeURIComponent(madeUp)}`), { allow });
  expect((await via('/go')).outcome).toBe('denied');
  expect((await via('/find')).output).toContain('No results for');
  expect((await agent.fetch(madeUp)).outcome).toBe('denied');
  expect(other.connections()).toBe(0);
});

test('a private address needs approval however it is written, whoever names it, and after a redirect', async () => {
  const inner = await startSite({ '/': () => `<p>Inside. ${inner.at('other.test', '/?note')}</p>` });
  const outer = await startSite({ '/': redirect(inner.at('127.0.0.1')) });
  const agent = await startAgent();
  const hosts = [
    '127.0.0.1',
    'localhost',
    'app.localhost',
    '2130706433',
    '0x7f.1',
    '[::ffff:127.0.0.1]',
    'intranet.test',
  ];
  for (const url of [...hosts.map((host) => inner.at(host)), outer.at('docs.test')])
    expect(await agent.fetch(url, { say: `Read ${url}` })).toMatchObject({
      outcome: 'denied',
      asked: [expect.stringMatching(/^private-host /)],
    });
  expect(inner.connections()).toBe(0);
  expect((await agent.fetch(inner.at('localhost'), { allow: true })).output).toContain('Inside.');
  // The team may have written that page itself.
  expect((await agent.fetch(inner.at('other.test', '/?note'))).outcome).toBe('denied');
});

test('the connection goes to the address that was checked', async () => {
  const site = await startSite({ '/': 'First answer' });
  const agent = await startAgent();
  expect((await agent.fetch(site.at('fickle.test'), { allow: true })).output).toBe('First answer');
  expect(agent.lookups()).toEqual(['fickle.test']);
  expect((await agent.fetch(site.at('fickle.test'))).asked).toEqual([`private-host fickle.test:${site.port}`]);
});

test('what ran unasked under unrestricted is asked for once the mode is stricter', async () => {
  const site = await startSite({ '/': 'Hello' });
  const agent = await startAgent({ create: { permissions: 'unrestricted' } });
  expect((await agent.fetch(site.at('docs.test'))).outcome).toBe('ok');
  await agent.team.request('configure', { permissions: 'workspace' });
  expect((await agent.fetch(site.at('docs.test'))).outcome).toBe('denied');
});

test('a role’s own denial holds even for a URL from the user', async () => {
  const site = await startSite({ '/': 'Hello' });
  const agent = await startAgent({ header: `disallowedTools: WebFetch(domain:docs.test:${site.port})` });
  const url = site.at('docs.test');
  expect(await agent.fetch(url, { say: url })).toMatchObject({ outcome: 'denied', asked: [] });
  expect(site.connections()).toBe(0);
});

test('responses that a browser takes are read: large or odd headers, and every kind of redirect', async () => {
  const site = await startSite({
    '/large': serve('text/plain', 'Read', { 'content-security-policy': 'a'.repeat(34_000) }),
    '/odd': (_hit, { socket }) => void socket.end('HTTP/1.1 200 OK\nSet-Cookie: a=\x01\nContent-Length: 4\n\nRead'),
    '/accent': redirect(Buffer.from('/né').toString('latin1')),
    '/n%C3%A9': 'Read',
    '/moved': '<meta content="0; URL=large?a=1&amp;b=2" http-equiv=refresh><p>Redirecting</p>',
    '/stays': '<noscript><meta http-equiv="refresh" content="0; url=/enable"></noscript><p>Read</p>',
    '/inward': () => `<meta http-equiv="refresh" content="0;url=${site.at('intranet.test', '/large')}">`,
  });
  const agent = await startAgent();
  const get = (path) => agent.fetch(site.at('docs.test', path), { say: site.at('docs.test', path) });
  for (const path of ['/large', '/odd', '/accent', '/moved', '/stays'])
    expect(await get(path), path).toMatchObject({ outcome: 'ok', output: expect.stringMatching(/(^|\n)Read$/) });
  expect(site.hits.map(({ url }) => url)).toContain('/large?a=1&b=2');
  expect(await get('/inward')).toMatchObject({ outcome: 'denied', asked: [`private-host intranet.test:${site.port}`] });
});

test('tabs and folded sections are read under their names, and other hidden text is not', async () => {
  const code = (name) => `<pre><code>${name} add otter</code></pre>`;
  const groups = {
    labelled: `<div role="tablist"><button role="tab" id="a">npm</button><button role="tab" id="b">Yarn</button></div>
      <div role="tabpanel" aria-labelledby="a">${code('npm')}</div>
      <div role="tabpanel" aria-labelledby="b" aria-hidden="true" class="hidden" style="display: none">${code('yarn')}</div>`,
    ordered: `<div class="tabs-container"><ul role="tablist" class="tabs"><li role="tab">npm</li><li role="tab">Yarn</li></ul>
      <div><div role="tabpanel">${code('npm')}</div><div role="tabpanel" hidden>${code('yarn')}</div></div></div>`,
    bootstrap: `<div><ul class="nav nav-tabs"><li><a data-bs-toggle="tab">npm</a></li><li><a data-bs-toggle="tab">Yarn</a></li></ul>
      <div class="tab-content"><div class="tab-pane">${code('npm')}</div><div class="tab-pane" hidden>${code('yarn')}</div></div></div>`,
    mkdocs: `<div class="tabbed-set"><div class="tabbed-labels"><label>npm</label><label>Yarn</label></div><div class="tabbed-content">
      <div class="tabbed-block">${code('npm')}</div><div class="tabbed-block">${code('yarn')}</div></div></div>`,
    vitepress: `<div class="vp-code-group"><div class="tabs"><label>npm</label><label>Yarn</label></div>
      <div class="blocks"><div class="language-sh">${code('npm')}</div><div class="language-sh">${code('yarn')}</div></div></div>`,
    accordion: `${code('npm')}<button aria-expanded="false" aria-controls="c">Yarn</button><div id="c" hidden>${code('yarn')}</div>`,
    details: `${code('npm')}<details><summary>Yarn</summary>${code('yarn')}</details>`,
  };
  const site = await startSite({
    '/': ({ url }) => article(`${groups[url.slice(2)]}<p hidden>Unseen</p><p>${PROSE}</p>`),
  });
  const agent = await startAgent({ create: { permissions: 'unrestricted' } });
  for (const name of Object.keys(groups)) {
    const { output } = await agent.fetch(site.at('docs.test', `/?${name}`));
    expect.soft(output, name).toMatch(/npm add otter.*Yarn:?\s+```\w*\nyarn add otter/s);
    expect(output).not.toContain('Unseen');
  }
});
