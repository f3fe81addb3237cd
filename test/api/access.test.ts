import { once } from 'node:events';
import { statSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startMuster, TOKEN } from '../support/muster.ts';
import { rawSocket } from '../support/raw-socket.ts';

const authorization = `Bearer ${TOKEN}`;
const request = async (muster, path, headers) =>
  (await once(get(muster.url, { path, headers, agent: false }), 'response'))[0].resume();

test('scenario 15: no token, a wrong one, a foreign Origin and a foreign Host are refused, on loopback too', async () => {
  const muster = await startMuster();
  const { port } = new URL(muster.url);
  for (const [headers, status] of [
    [{}, 401],
    [{ authorization: 'Bearer wrong' }, 401],
    [{ cookie: `token=${TOKEN}` }, 401],
    [{ authorization, origin: 'https://elsewhere.example' }, 403],
    [{ authorization, origin: 'null' }, 403],
    [{ authorization, origin: `http://127.0.0.1:${Number(port) + 1}` }, 403],
    [{ authorization, host: `elsewhere.example:${port}` }, 403],
    [
      {
        authorization,
        host: `localhost.elsewhere.example:${port}`,
        origin: `http://localhost.elsewhere.example:${port}`,
      },
      403,
    ],
  ]) {
    await expect(rawSocket(muster, headers)).rejects.toThrow(String(status));
    expect((await request(muster, '/api/conversations', headers)).statusCode).toBe(status);
  }

  const own = { authorization, host: `localhost:${port}`, origin: `http://localhost:${port}` };
  await rawSocket(muster, own);
  expect((await request(muster, '/api/conversations', own)).statusCode).toBe(200);
  expect((await request(muster, '/healthz')).statusCode).toBe(200);
});

test('the page is served without a token or a cookie, under a strict policy, and nothing beside it is', async () => {
  const muster = await startMuster();
  const { statusCode, headers } = await request(muster, '/');
  expect(statusCode).toBe(200);
  expect(headers['content-security-policy']).toMatch(
    /default-src 'self'; img-src 'self' data:.*frame-ancestors 'none'/,
  );
  expect(headers['set-cookie']).toBeUndefined();
  const [script] = /\/assets\/[^"]+/.exec(await (await fetch(muster.url)).text());
  expect((await request(muster, script)).headers['cache-control']).toContain('immutable');
  for (const path of ['/', '/assets/missing.js', '/api/status'])
    expect((await request(muster, path)).headers['cache-control']).toBe('no-store');
  for (const path of ['/../muster.js', '/..%2fmuster.js', '/%2e%2e/muster.js'])
    expect((await request(muster, path)).statusCode).toBeOneOf([400, 404]);
});

test('the server listens on loopback with a generated token that only its owner can read, and keeps it', async () => {
  const muster = await startMuster({ env: { MUSTER_TOKEN: undefined } });
  const { link } = muster;
  expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/);
  for (const file of ['token', 'server.json', 'muster.db'])
    expect(statSync(join(muster.data, file)).mode & 0o077).toBe(0);
  await muster.restart();
  expect(muster.link).toBe(link);
  await rawSocket(muster, { authorization: `Bearer ${link.split('=')[1]}` });
});
