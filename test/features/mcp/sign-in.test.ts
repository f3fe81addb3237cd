import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { consentAt, hostedServer } from './hosted-server.ts';
import { startWith } from './support.ts';

const greet = call('mcp__hosted__greet');

async function startHosted(more, options) {
  const hosted = await hostedServer(options);
  const muster = await startWith({ hosted: { url: hosted.url, ...more } });
  const begin = async () => (await muster.json('POST', '/mcp/hosted/sign-in', { redirectUrl: `${muster.url}/` })).url;
  const finish = (query) => muster.json('POST', '/mcp/sign-in', { query });
  const signIn = async () => finish(await consentAt(await begin()));
  const signIns = () => readdirSync(join(muster.data, 'mcp-sign-ins')).map((name) => `mcp-sign-ins/${name}`);
  return { hosted, muster, begin, finish, signIn, signIns };
}

test('a server that needs a sign-in says so, and then works without showing its tokens to anyone', async () => {
  const { hosted, muster, signIn, signIns } = await startHosted();
  expect((await muster.connectTo('hosted')).servers).toMatchObject([{ state: 'needs-sign-in' }]);
  const before = await muster.run();
  expect(before.text).toContain('It needs a sign-in');
  expect(before.text).not.toContain('invalid_token');
  expect(new Set(hosted.paths)).toEqual(new Set(['/mcp']));

  expect((await signIn()).servers).toMatchObject([{ state: 'connected', signedIn: true }]);
  await muster.restart();
  const { results, team } = await muster.run([greet, call('mcp__hosted__token')]);
  expect(results).toEqual(['Welcome back', 'Your token is [redacted secret]']);
  const shown = JSON.stringify([team.frames, await muster.list()]);
  expect(hosted.provider.issued.filter((token) => !shown.includes(token))).toHaveLength(2);
  expect(signIns().map((file) => statSync(join(muster.data, file)).mode & 0o777)).toEqual([0o600]);

  await muster.json('DELETE', '/mcp/hosted');
  expect(signIns()).toEqual([]);
});

test('calls share one refresh, an outage keeps the sign-in, and a revoked one is asked for again', async () => {
  const { hosted, muster, signIn } = await startHosted();
  await signIn();
  hosted.expireTokens();
  expect((await muster.run([[greet, greet, greet]])).results).toEqual(Array(3).fill('Welcome back'));
  expect(hosted.provider.refreshes).toBe(1);

  hosted.expireTokens();
  hosted.provider.isDown = true;
  expect((await muster.run([greet])).results[0]).toContain('try again later');
  hosted.provider.isDown = false;
  expect((await muster.run([greet])).results).toEqual(['Welcome back']);

  hosted.expireTokens();
  hosted.provider.refreshTokens.clear();
  expect((await muster.run([greet])).results[0]).toContain('It needs a sign-in');
  expect((await muster.list()).servers[0].state).toBe('needs-sign-in');
  await signIn();
  expect((await muster.run([greet])).results).toEqual(['Welcome back']);

  await muster.json('DELETE', '/mcp/hosted/sign-in');
  expect((await muster.run([greet])).results[0]).toContain('It needs a sign-in');
});

test('a sign-in that was refused, is used up or was not begun here gives no access', async () => {
  const { muster, begin, finish } = await startHosted();
  const query = await consentAt(await begin());
  const [code, state] = ['code', 'state'].map((name) => new URLSearchParams(query).get(name));
  expect((await finish(`code=${code}`)).error.code).toBe('not_found');
  expect((await finish(`code=${code}&state=mcp-another`)).error.code).toBe('not_found');
  expect((await finish(`error=access_denied&state=${state}`)).error.message).toContain('access_denied');
  expect((await finish(query)).error.code).toBe('not_found');
  expect((await muster.connectTo('hosted')).servers[0].state).toBe('needs-sign-in');
});

test('a client that was registered by hand is used, with its scopes, and its secret is hidden', async () => {
  const oauth = { client_id: 'by-hand', clientSecret: 'the-secret-of-the-client', scopes: ['a', 'b'], callbackPort: 1 };
  const { hosted, muster, signIn } = await startHosted({ oauth });
  const client = { client_id: 'by-hand', client_secret: oauth.clientSecret, redirect_uris: [`${muster.url}/`] };
  await hosted.provider.clientsStore.registerClient(client);
  const list = await signIn();
  expect(list.servers).toMatchObject([{ state: 'connected' }]);
  expect([...hosted.provider.tokens.values()]).toMatchObject([{ clientId: 'by-hand', scopes: ['a', 'b'] }]);
  expect(JSON.stringify(list)).not.toContain(oauth.clientSecret);
});

test('a wrong key is not taken for a missing sign-in', async () => {
  const { muster } = await startHosted({ headers: { Authorization: 'Bearer a-key-that-is-wrong' } });
  const { servers } = await muster.connectTo('hosted');
  expect(servers).toMatchObject([{ state: 'failed', error: expect.stringContaining('Check the key') }]);
});

test('a server that refuses without saying why can still be signed in to', async () => {
  const { muster, signIn } = await startHosted({}, { isBare: true });
  expect((await muster.connectTo('hosted')).servers).toMatchObject([{ state: 'failed', signedIn: false }]);
  expect((await signIn()).servers).toMatchObject([{ state: 'connected', signedIn: true }]);
});
