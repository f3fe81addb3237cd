import { once } from 'node:events';
import { expect, test } from 'vitest';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import { times } from '../../support/model.ts';
import { startMuster, startTeam } from '../../support/muster.ts';
import { rawSocket } from '../../support/raw-socket.ts';

test('each bad command gets a reply that names its fault, and the socket goes on', async () => {
  const muster = await startMuster();
  const { conversation, events } = await muster.create();
  const socket = await rawSocket(muster);
  const send = { id: 'a', type: 'send', conversation, text: 'Hi' };
  for (const [command, id, code, words] of [
    ['{', null, 'invalid', 'not JSON'],
    ['null', null, 'invalid', 'must be an object'],
    [Buffer.from([0xff, 0]), null, 'invalid', 'not JSON'],
    ['['.repeat(100_000), null, 'invalid', 'not JSON'],
    [{ type: 'create' }, null, 'invalid', 'id is missing'],
    [{ id: 'a', type: 'explode' }, 'a', 'invalid', 'type must be'],
    [{ ...send, text: ' ' }, 'a', 'invalid', 'text is empty'],
    [{ ...send, text: 'x'.repeat(200_001) }, 'a', 'invalid', 'limit of 200000'],
    [{ ...send, text: 'x'.repeat(2_000_000) }, 'a', 'too_large', 'limit of 1 MB'],
    [{ ...send, to: 'nobody' }, 'a', 'not_found', 'The team is: leader'],
    [{ ...send, conversation: "x'\0\ud800" }, 'a', 'not_found', 'no conversation'],
    [{ id: 'a', type: 'delete', conversation: '../..' }, 'a', 'not_found', 'no conversation'],
    [{ id: 'a', type: 'subscribe', conversation, after: 99 }, 'a', 'invalid', 'ends at 2'],
    [{ id: 'a', type: 'decide', conversation, approval: 'A1', allow: true }, 'a', 'not_found', 'not pending'],
    [{ id: 'a', type: 'create', role: 'wizard' }, 'a', 'not_found', 'no role "wizard"'],
    [{ id: 'a', type: 'create', workspace: '/no/such/folder' }, 'a', 'invalid', 'not a folder'],
    [{ id: 'a', type: 'create', workflow: 'w' }, 'a', 'not_found', 'no workflow'],
    [{ id: 'a', type: 'create', model: 'oracle' }, 'a', 'not_found', 'no model "oracle"'],
  ]) {
    socket.send(typeof command === 'string' || Buffer.isBuffer(command) ? command : JSON.stringify(command));
    await once(socket, 'message');
    expect(socket.frames.pop()).toMatchObject({
      type: 'reply',
      id,
      ok: false,
      error: { code, message: expect.stringContaining(words) },
    });
  }
  expect(events).toHaveLength(2);
});

test('a flood or a huge message costs only its own socket', async () => {
  const { muster, team } = await startTeam({ script: { leader: () => 'Here.' } });
  const flooder = await rawSocket(muster);
  times(6000, () => flooder.command({ type: 'ping' }));
  await expect.poll(() => flooder.frames.length).toBe(6000);
  expect(flooder.frames.find(({ ok }) => !ok).error).toMatchObject({ code: 'rate_limited' });
  flooder.send('x'.repeat(5_000_000));
  expect((await once(flooder, 'close'))[0]).toBe(1009);

  const response = await muster.api('/models/entry', { method: 'PUT', body: 'x'.repeat(2_000_000) });
  expect([response.status, (await response.json()).error.code]).toEqual([413, 'too_large']);
  await team.send('Still there?');
});

test('sockets past the limit are refused with the limit', async () => {
  const muster = await startMuster();
  for (let opened = 0; opened < INPUT_LIMITS.sockets; opened += 100)
    await Promise.all(times(100, () => rawSocket(muster)));
  await expect(rawSocket(muster)).rejects.toThrow('429');
});

test('any text survives the trip to the model, the store and back', async () => {
  const text = 'NUL \0, half a pair \ud83d, 😀, 汉字, "quotes", \\, \u2028 and \'); DROP TABLE events; --';
  const muster = await startMuster({ script: { leader: [{ text, reasoning: 'Hmm.' }] } });
  const team = await muster.create();
  await team.send(text);
  await team.reaches('idle');
  expect(muster.model.requests[0].last).toContain(text.toWellFormed());
  expect(team.frames).toContainEqual(expect.objectContaining({ channel: 'reasoning', text: 'Hmm.' }));
  await muster.restart();
  expect((await muster.watch(team.conversation)).events).toEqual(team.events);
  expect((await (await muster.api('/search?q=drop%20table')).json()).hits).toHaveLength(2);
});

test('watchers hear when a conversation appears, changes state and is deleted', async () => {
  const muster = await startMuster({ script: { leader: ['Hi.'] } });
  const heard = [];
  await muster
    .connect({ onList: ({ type, listing }) => heard.push(listing ? `${listing.title}: ${listing.state}` : type) })
    .request('ping', {});
  const team = await muster.create();
  await team.send('Hello');
  await team.reaches('idle');
  await team.request('delete');
  await expect.poll(() => heard).toEqual([': idle', 'Hello: working', 'Hello: idle', 'deleted']);
});
