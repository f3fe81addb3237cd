import { once } from 'node:events';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import { call, gate } from '../../support/model.ts';
import { prepare, startMuster, TOKEN } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';
import { watch } from '../../support/viewer.ts';
import { freePort, NAME, startNginx } from './nginx.ts';

test('a team runs through nginx with TLS, configured as the docs say', async (context) => {
  const programs = [needs(context, 'nginx'), needs(context, 'openssl')];
  const [port, inner] = [await freePort(), await freePort()];
  const url = `https://${NAME}:${port}`;
  const held = gate();
  const script = {
    leader: [call('assign', { to: 'worker', task: 'Count.', wait: true }), 'All done.'],
    Worker_1: [{ text: 'One, two', until: held, more: ', three.' }],
  };
  const muster = await startMuster({ script, args: ['--port', String(inner)], env: { MUSTER_PUBLIC_URL: `${url}/` } });
  expect(muster.link).toBe(`${url}/#token=${TOKEN}`);
  const ca = startNginx(...programs, port, `http://127.0.0.1:${inner}`);

  // The name is never looked up: it leads to loopback.
  const lookup = (_name, _options, found) => found(null, [{ address: '127.0.0.1', family: 4 }]);
  async function ask(path, { token = TOKEN, origin = url, method = 'GET', body } = {}) {
    const headers = { origin, authorization: `Bearer ${token}` };
    const [response] = await once(
      request(url + path, { ca, lookup, method, headers, agent: false }).end(body),
      'response',
    );
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  await expect.poll(async () => (await ask('/healthz')).status).toBe(200);
  expect((await ask('/')).headers['content-security-policy']).toContain(`connect-src 'self' wss://${NAME}:${port}`);
  for (const origin of [`http://${NAME}:${port}`, `http://${NAME}`, `https://${NAME}`, 'https://other.example.com'])
    expect((await ask('/api/status', { origin })).status, origin).toBe(403);

  const body = JSON.stringify({ name: 'Olga', access: 'operator', workspaces: [muster.workspace] });
  const { token, link } = JSON.parse((await ask('/api/tokens', { method: 'POST', body })).body);
  expect(link).toBe(`${url}/#token=${token}`);
  let socket;
  class BrowserSocket extends WebSocket {
    constructor(address, protocols) {
      super(address, protocols, { ca, lookup, origin: url });
      socket = this;
    }
  }
  const connection = muster.connect({ url, token, WebSocket: BrowserSocket });
  const { conversation } = await connection.request('create', {});
  const team = await watch(connection, conversation, 0);
  // Larger than nginx takes by default.
  const upload = { token, method: 'POST', body: Buffer.alloc(2 ** 21, 'a') };
  expect((await ask(`/api/conversations/${conversation}/attachments?name=a.txt`, upload)).status).toBe(200);
  await team.send('Go');
  await team.streams('One, two');
  held.open();
  await team.event('round.finished', { text: 'All done.' });
  expect((await ask(`/api/conversations/${conversation}/export`, { token })).body).toContain('One, two, three.');

  const closed = once(socket, 'close').then(([code]) => {
    connection.close();
    return code;
  });
  await ask('/api/tokens/Olga', { method: 'DELETE' });
  expect(await closed).toBe(1008);
});

test('a public URL with a path is wrong usage', async () => {
  const { code, stderr } = await (await prepare()).launch(['serve', '--public-url', `https://${NAME}/muster`]).ended;
  expect([code, stderr]).toEqual([2, expect.stringContaining('with no path')]);
});
