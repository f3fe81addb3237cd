import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { tempFolder } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { API_KEY, TOKEN } from '../../support/muster.ts';
import { isRunning } from '../../support/processes.ts';
import { needs } from '../../support/programs.ts';
import { redirect, refOf, serve, startAgent, startSite } from './support.ts';

const FORM = `<title>Order</title>
  <style>@media (prefers-color-scheme: light) { i { display: none } }</style><i>Night</i>
  <form action="/done"><input name="who" aria-label="Name"><input type="password" aria-label="Password">
  <select name="size" aria-label="Size"><option>Small<option>Large</select><button>Send</button></form>
  <button onclick="missing()">Break</button><button onclick="this.textContent = confirm('Sure?')">Delete</button>
  <a href="/done" target="_blank">Tab</a><a href="/file">Save</a><p id="live"></p><p id="depth"></p><div style="height: 3000px"></div>
  <script>
    onscroll = () => { depth.textContent = 'Scrolled' };
    new WebSocket('ws://' + location.host).onmessage = ({ data }) => { live.textContent = data };
  </script>`;

test('an agent works a page, and Chromium contacts nothing else', async (context) => {
  needs(context, 'chromium');
  const site = await startSite({
    '/': FORM,
    '/done': ({ url }) => `<h1>Got ${url}</h1>`,
    '/file': serve('text/csv', 'a,b', { 'content-disposition': 'attachment; filename=list.csv' }),
  });
  new WebSocketServer({ server: site.server }).on('connection', (socket) => socket.send('Connected'));
  const { browse, lookups } = await startAgent({ create: { permissions: 'unrestricted' } });
  const said = async (...args) => (await browse(...args)).output;
  const on = async (label) => ({ ref: refOf(await said('read'), label) });

  expect(await said('read')).toBe('No page is open. Use the action open.');
  expect(await said('open', { url: site.at('shop.test') })).toContain(`Order (${site.at('shop.test')})`);
  await expect.poll(() => said('read')).toContain('Connected');
  expect(await said('console')).toBe('No console errors.');
  expect(await said('click', await on('Break'))).toContain('New console errors: 1.');
  expect(await said('console')).toContain('missing is not defined');
  expect(await said('click', await on('Delete'))).toMatch(/accepted: Sure\?.*button "true"/s);
  expect(await said('click', await on('Save'))).toContain('The download of list.csv was refused.');
  await browse('scroll', { text: 'down' });
  await expect.poll(() => said('read')).toContain('Scrolled');
  expect(await said('click', { ref: 'e999' })).toContain('no element e999');
  expect(await said('click')).toBe('The action click needs ref.');

  await browse('type', { ...(await on('Name')), text: 'Zoë' });
  await browse('type', { ...(await on('Password')), text: 'correct horse' });
  await browse('select', { ...(await on('Size')), text: 'Large' });
  expect(await said('press', { ...(await on('Name')), text: 'Enter' })).toContain('Got /done?who=Zo%C3%AB&size=Large');
  expect(await said('back')).toContain('Order');
  expect(await said('read')).not.toContain('Night');
  expect(await said('read', { dark: true })).toContain('Night');
  const [picture] = (await browse('screenshot', { width: 400 })).images;
  expect(picture).toMatchObject({ mediaType: 'image/jpeg', data: expect.stringMatching(/^\/9j\//) });
  await browse('click', await on('Tab'));
  await expect.poll(() => said('read')).toContain('Got /done"');
  expect(new Set(lookups())).toEqual(new Set(['shop.test']));
});

/** A page that reaches for `target` in every way that it has, and says when all have failed or succeeded. */
const reaching = (target, udpPort) => `<img src="http://${target}/img"><iframe src="http://${target}/frame"></iframe>
  <link rel="preconnect" href="http://${target}"><script>
  const ended = (start) => new Promise(start);
  const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${udpPort}' }] });
  peer.createDataChannel('');
  peer.setLocalDescription();
  navigator.sendBeacon('http://${target}/beacon');
  Promise.allSettled([
    fetch('http://${target}/fetch', { mode: 'no-cors' }),
    fetch('/bounce', { mode: 'no-cors' }),
    ended((end) => { new WebSocket('ws://${target}').onclose = end }),
    ended((end) => { new Worker('/worker.js').onmessage = end }),
    ended((end) => { peer.onicecandidate = ({ candidate }) => candidate || end() }),
  ]).then(() => document.body.append('All tried'));
  </script>`;

test.for([
  ['a public page cannot reach a private address', 'docs.test', '127.0.0.1'],
  ['a private page cannot reach a host that nobody approved', 'localhost', 'other.test'],
])('%s', async ([, from, to], context) => {
  needs(context, 'chromium');
  const udp = createSocket('udp4').bind(0, '127.0.0.1');
  await once(udp, 'listening');
  onTestFinished(() => void udp.close());
  const packets = [];
  udp.on('message', (packet) => packets.push(packet));
  const other = await startSite();
  const site = await startSite({
    '/': reaching(`${to}:${other.port}`, udp.address().port),
    '/bounce': redirect(other.at(to)),
    '/worker.js': serve('text/javascript', `fetch('${other.at(to)}').catch(() => {}).then(() => postMessage(0))`),
  });
  const { browse } = await startAgent();
  const { output, asked } = await browse('open', { url: site.at(from) }, { allow: true });
  expect(asked).toHaveLength(1);
  expect(output).toContain(`Not loaded from ${to}:${other.port}`);
  await expect.poll(async () => (await browse('read')).output).toContain('All tried');
  expect([other.connections(), packets]).toEqual([0, []]);
});

test('navigations ask as a fetch does', async (context) => {
  needs(context, 'chromium');
  const inner = await startSite({ '/': ({ body }) => `<h1>Inside ${body}</h1>` });
  const other = await startSite({
    '/': '<h1>Elsewhere</h1>',
    '/lib.js': serve('text/javascript', 'document.write("Loaded")'),
  });
  const site = await startSite({
    '/': `<script src="${other.at('cdn.test', '/lib.js')}"></script><input aria-label="Note">
      <a target="_blank" href="${inner.at('127.0.0.1')}">Pop up</a>
      <form method="post" action="${inner.at('127.0.0.1')}"><button name="a" value="1">Enter</button></form>`,
    '/go': redirect(other.at('other.test')),
  });
  const { browse, muster } = await startAgent();
  const url = site.at('docs.test');
  expect(await browse('open', { url })).toMatchObject({ outcome: 'denied', asked: [`host docs.test:${site.port}`] });
  expect((await browse('open', { url: `file://${muster.workspace}` })).output).toContain('Only http');
  expect(site.connections()).toBe(0);

  const page = await browse('open', { url }, { say: `See ${url}` });
  expect(page).toMatchObject({ asked: [], output: expect.stringContaining('Loaded') });
  expect((await browse('type', { ref: refOf(page.output, 'Note'), text: 'private' })).outcome).toBe('denied');
  const inward = [`private-host 127.0.0.1:${inner.port}`];
  expect(await browse('click', { ref: refOf(page.output, 'Enter') })).toMatchObject({
    outcome: 'denied',
    asked: inward,
  });
  expect(inner.connections()).toBe(0);

  expect((await browse('open', { url })).outcome).toBe('ok');
  const popUp = { ref: refOf((await browse('read')).output, 'Pop up') };
  expect(await browse('click', popUp)).toMatchObject({ outcome: 'denied', asked: inward });

  const allow = ({ target }) => target.startsWith('docs.test');
  expect((await browse('open', { url: site.at('docs.test', '/go') }, { allow })).outcome).toBe('denied');
  // Nor does the history lead there.
  await browse('open', { url: site.at('docs.test') });
  await browse('back');
  expect(other.hits.map(({ url }) => url)).not.toContain('/');
  expect((await browse('open', { url: site.at('docs.test', '/go') }, { allow: true })).output).toContain('Elsewhere');

  const ref = refOf((await browse('open', { url })).output, 'Enter');
  expect(await browse('click', { ref }, { allow: true })).toMatchObject({
    asked: inward,
    output: expect.stringContaining('Inside a=1'),
  });
});

test('in readonly it looks, and neither clicks nor types', async (context) => {
  needs(context, 'chromium');
  const site = await startSite({ '/': FORM });
  const { browse } = await startAgent({ create: { permissions: 'readonly' } });
  const url = site.at('shop.test');
  const ref = refOf((await browse('open', { url }, { say: url })).output, 'Send');
  for (const action of ['click', 'type', 'press', 'select'])
    expect(await browse(action, { ref, text: 'Enter' })).toMatchObject({ outcome: 'denied', asked: [] });
  expect((await browse('screenshot')).images).toHaveLength(1);
  expect(site.hits.filter((hit) => hit.url.startsWith('/done'))).toEqual([]);
});

test('the user is heard at once while a page hangs', async (context) => {
  needs(context, 'chromium');
  const site = await startSite({ '/': () => {} });
  const { muster, team } = await startAgent({
    create: { permissions: 'unrestricted' },
    script: {
      leader: ({ step }) => (step === 0 ? call('browser', { action: 'open', url: site.at('docs.test') }) : 'Yes?'),
    },
  });
  await team.send('Go');
  await team.until(() => site.hits.length > 0);
  await team.send('Wait');
  await team.event('round.finished', { text: 'Yes?' });
  expect(muster.model.requests[1].last).toContain('runs on in the background');
  await team.stop();
  await team.until(() => team.state.agents[0].jobs.length === 0);
});

test('a page that never yields is closed, and the next one opens', async (context) => {
  needs(context, 'chromium');
  const site = await startSite({ '/': '<body onkeydown="for (;;);">Ready</body>' });
  const { browse } = await startAgent({ create: { permissions: 'unrestricted' } });
  await browse('open', { url: site.at('docs.test') });
  expect((await browse('press', { text: 'a' })).output).toContain('did not respond');
  expect((await browse('open', { url: site.at('docs.test') })).output).toContain('Ready');
});

test('agents share one Chromium but no cookies; it has no secrets, and ends when unused or with the server', async (context) => {
  const real = needs(context, 'chromium');
  const folder = tempFolder({
    chromium: `#!/bin/sh\necho $$ >> "$0.pids"\nenv > "$0.env"\nexec ${real} "$@"\n`,
  });
  const program = join(folder, 'chromium');
  chmodSync(program, 0o755);
  const pids = () => readFileSync(`${program}.pids`, 'utf8').trim().split('\n').map(Number);
  const site = await startSite({
    '/': '<script>document.write("Cookie: " + document.cookie); document.cookie = "a=1"</script>',
  });
  const open = call('browser', { action: 'open', url: site.at('docs.test') });
  const close = call('browser', { action: 'close' });
  const { muster, team } = await startAgent({
    create: { permissions: 'unrestricted', role: 'team-leader' },
    env: { MUSTER_BROWSER: program },
    script: {
      leader: [
        call('assign', { to: 'worker', task: 'Look', wait: true }),
        call('assign', { to: 'worker', task: 'Look', wait: true }),
        call('assign', { to: 'Worker_1', task: 'Close', wait: true }),
        'Closed.',
        call('assign', { to: 'Worker_1', task: 'Look', wait: true }),
        'Open.',
      ],
      Worker_1: [[open, open], 'Seen.', close, 'Closed.', open, 'Seen.'],
      Worker_2: [[open, close], 'Seen.'],
    },
  });
  await team.send('Go');
  await team.event('round.finished', { agent: 'leader', text: 'Closed.' });
  const seen = team.all('tool.finished', { tool: 'browser' }).slice(0, 3);
  expect(seen.map(({ output }) => output.includes('a=1'))).toEqual([false, true, false]);
  expect(pids().map(isRunning)).toEqual([false]);
  expect(readFileSync(`${program}.env`, 'utf8')).not.toMatch(new RegExp(`${TOKEN}|${API_KEY}`));

  await team.send('Again');
  await team.event('round.finished', { agent: 'leader', text: 'Open.' });
  expect(pids().map(isRunning)).toEqual([false, true]);
  await muster.kill();
  await expect.poll(() => isRunning(pids()[1])).toBe(false);
});

test('without Chromium the agent is told what the user can do', async () => {
  const { browse } = await startAgent({
    create: { permissions: 'unrestricted' },
    env: { MUSTER_BROWSER: 'no-such-browser' },
  });
  expect(await browse('open', { url: 'http://docs.test/' })).toMatchObject({
    outcome: 'error',
    output: expect.stringMatching(/^There is no browser: MUSTER_BROWSER names no-such-browser.*install Chromium/),
  });
});
