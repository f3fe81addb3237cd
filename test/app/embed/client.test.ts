import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../../server/app/embed/client.ts';
import { invite } from '../../api/people/support.ts';
import { call, hang } from '../../support/model.ts';
import { startMuster, TOKEN } from '../../support/muster.ts';

async function connected(target) {
  const client = await connect(target);
  onTestFinished(() => client.close());
  return client;
}

test('the printed link is enough, and a run leaves a subscription to its conversation alone', async () => {
  const muster = await startMuster({
    script: { leader: [call('ask', { to: 'user', question: 'Colour?' }), 'Blue it is.'] },
  });
  const client = await connected(muster.link);
  const { conversation } = await client.request('create', {});
  const frames = [];
  client.subscribe(conversation, { onFrames: (more) => frames.push(...more) }, 0);
  const { answer } = await client.run('Paint it', { conversation, onQuestion: ({ text }) => `${text} Blue.` });
  expect(answer).toBe('Blue it is.');
  expect(muster.model.requests[1].last).toContain('Colour? Blue.');
  await client.request('rename', { conversation, title: 'Later' });
  await expect.poll(() => frames.some(({ event }) => event?.title === 'Later')).toBe(true);
  await expect(client.run('Hi', { conversation: 'none' })).rejects.toThrow(/no conversation/i);
});

test('a run outlasts a crash of the server', async () => {
  const muster = await startMuster({ script: { leader: [hang('Half'), 'Whole.'] } });
  const running = (await connected(muster.link)).run('Go');
  await expect.poll(() => muster.model.requests.length).toBe(1);
  await muster.restart();
  expect((await running).answer).toBe('Whole.');
});

test('a wrong token, address or server is an error at once', async () => {
  const muster = await startMuster();
  await expect(connect({ url: muster.url, token: 'wrong' })).rejects.toMatchObject({ code: 'unauthorized' });
  await expect(connect(muster.url)).rejects.toThrow('Give a token');
  await expect(connect('localhost:4870')).rejects.toThrow('Give the address');
  await muster.kill();
  await expect(connect(muster.link)).rejects.toMatchObject({ code: 'disconnected' });
});

test('a token that stops working ends requests and subscriptions with the cause', async () => {
  const muster = await startMuster();
  const [onRefused, onError] = [vi.fn(), vi.fn()];
  const client = await connected({ url: muster.url, token: TOKEN, onRefused });
  const { conversation } = await client.request('create', {});
  client.subscribe(conversation, { onFrames() {}, onError });
  await muster.kill();
  const waiting = client.request('send', { conversation, text: 'Hi' }).catch((error) => error);
  muster.environment.MUSTER_TOKEN = 'another-token-0123456789';
  await muster.start();
  expect(await waiting).toMatchObject({ code: 'unauthorized' });
  for (const told of [onRefused, onError]) expect(told.mock.calls).toMatchObject([[{ code: 'unauthorized' }]]);
  await expect(client.request('ping', {})).rejects.toMatchObject({ code: 'unauthorized' });
});

test('revoking a token ends its run with the cause', async () => {
  const muster = await startMuster({ script: { leader: [hang('Half')] } });
  const { token } = await invite(muster, 'Olga', 'operator');
  const running = (await connected({ url: muster.url, token })).run('Go').catch((error) => error);
  await expect.poll(() => muster.model.requests.length).toBe(1);
  await muster.api('/tokens/Olga', { method: 'DELETE' });
  expect(await running).toMatchObject({ name: 'RunError', cause: { code: 'unauthorized' } });
});

test('a message far past the limit, or an id in use, is refused, and the client works on', async () => {
  const client = await connected((await startMuster({ script: { leader: ['Fine.'] } })).link);
  await expect(client.run('x'.repeat(5_000_000))).rejects.toMatchObject({ cause: { code: 'too_large' } });
  const [first, second] = await Promise.allSettled([1, 2].map(() => client.request('ping', { id: 'same' })));
  expect([first.value.ok, second.reason.code]).toEqual([true, 'conflict']);
  expect((await client.run('Go')).answer).toBe('Fine.');
});

test('a subscriber that takes over hears each event once, and the first cannot end its subscription', async () => {
  const client = await connected((await startMuster()).link);
  const { conversation } = await client.request('create', {});
  const events = [];
  const leave = client.subscribe(conversation, { onFrames() {} }, 0);
  client.subscribe(conversation, { onFrames: (frames) => events.push(...frames.filter(({ seq }) => seq)) }, 0);
  leave();
  await client.request('rename', { conversation, title: 'Later' });
  await expect.poll(() => events.at(-1)?.event.title).toBe('Later');
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
});

test('a server that accepts a connection and never answers is given up', async () => {
  const silent = createServer();
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const outcome = connect({ url: `http://127.0.0.1:${silent.address().port}`, token: TOKEN }).catch((error) => error);
  const [socket] = await once(silent, 'connection');
  vi.advanceTimersByTime(15_000);
  expect(await outcome).toMatchObject({ code: 'disconnected' });
  socket.destroy();
  silent.close();
});

test('a misspelt limit is refused before anything starts', async () => {
  const muster = await startMuster();
  const client = await connected(muster.link);
  await expect(client.run('Go', { permission: 'readonly' })).rejects.toThrow('A run has no "permission"');
  await expect(client.run('Go', { budget: { dollars: 1 } })).rejects.toThrow('A budget has no "dollars"');
  expect((await (await muster.api('/conversations')).json()).conversations).toEqual([]);
});
