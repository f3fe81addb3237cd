import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../../support/folders.ts';
import { call } from '../../support/model.ts';
import { startMuster, TOKEN } from '../../support/muster.ts';
import { rawSocket } from '../../support/raw-socket.ts';
import { bearer, invite } from './support.ts';

test('a token is shown once, is stored only as a hash, and outlasts a restart', async () => {
  const muster = await startMuster();
  const olga = await invite(muster, 'Olga', 'operator');
  expect(olga.link).toBe(`${muster.url}/#token=${olga.token}`);
  const you = { name: 'Olga', access: 'operator', workspaces: [muster.workspace] };
  expect(await bearer(muster, TOKEN).get('/tokens')).toEqual({
    tokens: [{ ...you, createdAt: olga.createdAt, createdBy: 'owner' }],
  });
  const { stderr } = await muster.kill('SIGTERM');
  const files = readdirSync(muster.data, { withFileTypes: true }).filter((entry) => entry.isFile());
  expect(stderr + files.map(({ name }) => readFileSync(join(muster.data, name), 'latin1'))).not.toContain(olga.token);
  await muster.start();
  expect((await olga.get('/status')).you).toEqual(you);
  expect((await bearer(muster, `${olga.token}x`).api('/status')).status).toBe(401);
});

test("revoking closes that token's sockets and no others, and a new token of the name inherits only if told to", async () => {
  const muster = await startMuster();
  const [olga, owen, vera] = [
    await invite(muster, 'Ólga B', 'operator'),
    await invite(muster, 'Owen', 'owner'),
    await invite(muster, 'Vera', 'viewer'),
  ];
  const open = ({ token }) => rawSocket(muster, { authorization: `Bearer ${token}` });
  const { conversation } = await olga.request('create', {});
  const [kept, ...revoked] = await Promise.all([vera, olga, olga, owen].map(open));
  const closed = Promise.all(revoked.map(async (socket) => (await once(socket, 'close'))[0]));
  for (const name of ['ólga b', 'Owen'])
    expect((await muster.api(`/tokens/${name}`, { method: 'DELETE' })).status).toBe(200);
  expect(await closed).toEqual([1008, 1008, 1008]);
  await expect(open(olga)).rejects.toThrow('401');
  expect((await owen.api('/tokens')).status).toBe(401);
  kept.command({ type: 'ping' });
  await expect.poll(() => kept.frames).toMatchObject([{ ok: true }]);

  const body = JSON.stringify({ name: 'ÓLGA B', access: 'operator', workspaces: [muster.workspace] });
  const { error } = await (await muster.api('/tokens', { method: 'POST', body })).json();
  expect(error).toMatchObject({ code: 'conflict', message: expect.stringContaining('left 1 conversation.') });
  const again = await invite(muster, 'Ólga B', 'operator', [muster.workspace], { inherit: true });
  expect((await olga.api('/status')).status).toBe(401);
  expect((await again.get('/conversations')).conversations).toMatchObject([{ id: conversation }]);
});

test('a request that is drawn out ends with its token, and an owner who revokes their own is answered', async () => {
  const muster = await startMuster();
  const owen = await invite(muster, 'Owen', 'owner');
  const headers = { authorization: `Bearer ${owen.token}`, expect: '100-continue' };
  const slow = request(`${muster.url}/api/tokens`, { method: 'POST', headers });
  const outcome = once(slow, 'response').then(
    ([response]) => response.statusCode,
    ({ code }) => code,
  );
  await once(slow, 'continue');
  slow.write('{"name": "Spare", ');
  expect((await owen.api('/tokens/Owen', { method: 'DELETE' })).status).toBe(200);
  slow.end('"access": "owner"}');
  expect(await outcome).toBeOneOf(['ECONNRESET', 'EPIPE']);
  expect(await bearer(muster, TOKEN).get('/tokens')).toEqual({ tokens: [] });
});

test('a token that is pasted or lies in a file reaches neither the journal nor the model', async () => {
  const muster = await startMuster({ script: { leader: [call('read_file', { path: 'links.txt' }), 'Done.'] } });
  const { token, link } = await invite(muster, 'Vera', 'viewer');
  writeFiles(muster.workspace, { 'links.txt': link });
  const team = await muster.create();
  await team.send(`Mail ${token} to Vera.`);
  await team.reaches('idle');
  expect((await team.event('message.queued')).text).toBe('Mail [redacted secret] to Vera.');
  expect((await team.event('tool.finished')).output).toContain('#token=[redacted secret]');
  expect(JSON.stringify([team.frames, muster.model.requests])).not.toContain(token);
});

test('a bad request for a token is refused with its cause, and a workspace is kept by its real path', async () => {
  const muster = await startMuster({ files: { 'inner/a': '' } });
  const owner = bearer(muster, TOKEN);
  const link = join(tempFolder(), 'link');
  symlinkSync(muster.workspace, link);
  expect((await invite(muster, 'Olga', 'operator', [link])).workspaces).toEqual([muster.workspace]);
  for (const [body, cause] of [
    [{ name: 'OLGA', access: 'viewer' }, 'already has a token'],
    [{ name: 'Owner', access: 'viewer' }, 'reserved'],
    [{ name: 'a\nb', access: 'viewer' }, 'name must be letters'],
    [{ name: 'Nina', access: 'admin' }, 'access must be'],
    [{ name: 'Nina', access: 'operator' }, 'at least one workspace'],
    [{ name: 'Nina', access: 'viewer', workspaces: [link] }, 'Only an operator'],
    [{ name: 'Nina', access: 'operator', workspaces: ['.'] }, 'absolute path'],
    [{ name: 'Nina', access: 'operator', workspaces: [join(link, 'inner')] }, 'one holds the other'],
  ])
    expect((await (await owner.api('/tokens', { method: 'POST', body })).json()).error.message).toContain(cause);
  expect((await owner.api('/tokens/Nina', { method: 'DELETE' })).status).toBe(404);
  expect((await owner.api('/tokens/owner', { method: 'DELETE' })).status).toBe(400);
});

test('muster tokens works with a running server and without one', async () => {
  const muster = await startMuster();
  const tokens = (...args) => muster.launch(['tokens', ...args]).ended;
  const vera = await tokens('create', 'Vera', '--access', 'viewer');
  expect(vera.stderr).toContain(`${muster.url}/#token=${vera.stdout}`);
  const socket = await rawSocket(muster, { authorization: `Bearer ${vera.stdout.trim()}` });
  await Promise.all([once(socket, 'close'), tokens('revoke', 'Vera')]);

  await muster.kill('SIGTERM');
  const olga = await tokens('create', 'Olga', '--access', 'operator', '--in', muster.workspace, '--json');
  expect((await tokens('list')).stdout).toMatch(new RegExp(`^Olga  operator  [\\d-]{10}  ${muster.workspace}\n$`));
  expect(await tokens('create', 'Nina', '--access', 'operator')).toMatchObject({
    code: 2,
    stderr: 'muster: An operator needs at least one workspace.\n',
  });
  await muster.start();
  expect((await bearer(muster, JSON.parse(olga.stdout).token).get('/status')).you.name).toBe('Olga');
});
