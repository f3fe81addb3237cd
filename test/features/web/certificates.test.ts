import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { needs } from '../../support/programs.ts';
import { refOf, selfSigned, startAgent, startSite } from './support.ts';

test('a certificate is checked against the name, not the address', async (context) => {
  const tls = selfSigned(context);
  const site = await startSite({ '/': 'Safe' }, tls);
  const agent = await startAgent({ create: { permissions: 'unrestricted' }, env: { NODE_EXTRA_CA_CERTS: tls.file } });
  expect((await agent.fetch(site.at('docs.test'))).output).toBe('Safe');
  expect((await agent.fetch(site.at('other.test'))).output).toContain('does not match');
});

test('an approved local server may sign its own certificate, and a public one may not', async (context) => {
  needs(context, 'chromium');
  const site = await startSite(
    {
      '/': `<a href="/next" target="_blank">Tab</a><p id="live"></p>
        <script>new WebSocket('wss://' + location.host).onmessage = ({ data }) => { live.textContent = data }</script>`,
      '/next': '<h1>Next</h1>',
    },
    selfSigned(context),
  );
  // Each request must meet the certificate anew.
  site.server.prependListener('request', (_, response) => response.setHeader('connection', 'close'));
  new WebSocketServer({ server: site.server }).on('connection', (socket) => socket.send('Connected'));
  const { browse, fetch, lookups } = await startAgent();
  expect((await browse('open', { url: site.at('localhost') })).outcome).toBe('denied');
  expect(site.connections()).toBe(0);

  const { output } = await browse('open', { url: site.at('localhost') }, { allow: true });
  await expect.poll(async () => (await browse('read')).output).toContain('Connected');
  expect((await browse('click', { ref: refOf(output, 'Tab') })).output).toContain('Next');
  expect((await fetch(site.at('intranet.test', '/next'), { allow: true })).output).toContain('Next');

  const forged = site.at('docs.test', '/forged');
  expect((await fetch(forged, { allow: true })).output).toMatch(/self.signed/);
  expect((await browse('open', { url: forged })).output).toContain('its certificate is not trusted');
  expect(site.hits.map(({ url }) => url)).not.toContain('/forged');
  expect(new Set(lookups())).toEqual(new Set(['intranet.test', 'docs.test']));
});

test('no secret crosses a network to a server with an unchecked certificate', async (context) => {
  const site = await startSite({ '/': 'In' }, selfSigned(context));
  const hosts = ['intranet.test', 'localhost'].map((host) => `${host}:${site.port}`);
  const agent = await startAgent({ settings: { grants: { surfer: { hosts, secrets: { KEY: 'key-0123456789' } } } } });
  const headers = { 'x-key': '{{KEY}}' };
  expect((await agent.fetch(site.at('intranet.test'), { headers })).output).toMatch(/self.signed/);
  expect(site.hits).toEqual([]);
  expect((await agent.fetch(site.at('localhost'), { headers })).output).toBe('In');
});
