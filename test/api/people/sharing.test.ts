import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { startMuster, TOKEN } from '../../support/muster.ts';
import { rawSocket } from '../../support/raw-socket.ts';
import { bearer, invite } from './support.ts';

const presence = ({ frames }) => frames.findLast(({ type }) => type === 'presence');

async function socketOf(muster, { token }) {
  const socket = await rawSocket(muster, { authorization: `Bearer ${token}` });
  let count = 0;
  /** Resolves with the reply, which follows all that was sent to this socket before. */
  socket.ask = async (fields) => {
    const id = String(++count);
    socket.command({ ...fields, id });
    await expect.poll(() => socket.frames.some((frame) => frame.id === id), { interval: 5 }).toBe(true);
  };
  return socket;
}

test('lists, searches, findings and dashboards hold only what a person sees', async () => {
  const finding = call('record_finding', { title: 'Found', evidence: 'Here.', status: 'confirmed' });
  const muster = await startMuster({ script: { leader: ({ last }) => (last.includes('Look') ? finding : 'Done.') } });
  const [owner, olga, omar, vera] = [
    bearer(muster, TOKEN),
    await invite(muster, 'Olga', 'operator'),
    await invite(muster, 'Omar', 'operator'),
    await invite(muster, 'Vera', 'viewer'),
  ];
  const teams = [await olga.create(), await omar.create(), await owner.create()];
  for (const team of teams) {
    await team.send('Look for the needle');
    await team.reaches('idle');
  }
  await teams[1].request('share', { shared: true });
  // More hidden hits than one search gives, and all of them newer.
  await teams[2].stop();
  await Promise.all(Array.from({ length: 55 }, (_, n) => teams[2].send(`needle ${n}`, { when: 'after' })));
  expect((await owner.get('/search?q=needle')).hits).toHaveLength(50);

  const [hers, his] = teams.map(({ conversation }) => conversation);
  for (const [person, seen] of [
    [olga, [hers, his].sort()],
    [omar, [his]],
    [vera, [his]],
  ]) {
    const among = (items) => items.map(({ conversation, id }) => conversation ?? id).sort();
    expect(among((await person.get('/conversations')).conversations)).toEqual(seen);
    expect(among((await person.get('/search?q=needle')).hits)).toEqual(seen);
    expect(among(await person.get('/roles/team-leader/findings'))).toEqual(seen);
    expect(among((await person.get('/roles/team-leader/dashboard')).recent)).toEqual(seen);
  }
  expect(await olga.tries('delete', { conversation: his })).toBe('forbidden');
  expect(await omar.tries('delete', { conversation: his })).toBe('ok');
  expect((await vera.get('/search?q=needle')).hits).toEqual([]);
});

test('unsharing ends the subscriptions of others and takes it from their list, which never hears of hidden ones', async () => {
  const muster = await startMuster();
  const [olga, vera] = [await invite(muster, 'Olga', 'operator'), await invite(muster, 'Vera', 'viewer')];
  const team = await olga.create();
  const { conversation } = team;
  await team.request('share', { shared: true });
  const owners = await muster.watch(conversation);
  const socket = await socketOf(muster, vera);
  await socket.ask({ type: 'watch' });
  await socket.ask({ type: 'subscribe', conversation });
  socket.frames.length = 0;

  await team.request('share', { shared: false });
  await team.request('rename', { title: 'Secret' });
  await (await olga.create()).request('delete');
  await Promise.all([team, owners].map((viewer) => viewer.event('conversation.renamed')));
  await socket.ask({ type: 'ping' });
  expect(socket.frames.filter(({ type }) => type !== 'reply' && type !== 'presence')).toEqual([
    { type: 'problem', conversation, message: 'The conversation is no longer shared.' },
    { type: 'deleted', conversation },
  ]);
  expect(await vera.tries('subscribe', { conversation })).toBe('not_found');

  await team.request('share', { shared: true });
  await expect
    .poll(() => socket.frames.at(-1))
    .toMatchObject({ type: 'listed', listing: { title: 'Secret', creator: 'Olga', shared: true } });
});

test('an export that is read slowly ends when the conversation is unshared', async () => {
  const muster = await startMuster();
  const vera = await invite(muster, 'Vera', 'viewer');
  const { conversation } = await muster.connect().request('create', {});
  const owner = bearer(muster, TOKEN);
  // More than the sockets between the two can hold, in several pages.
  const start = await (await owner.api(`/conversations/${conversation}/export?format=jsonl`)).text();
  const event = { type: 'stage.reported', node: 'one', summary: 'x'.repeat(10_000) };
  const lines = Array.from({ length: 3000 }, (_, n) => JSON.stringify({ seq: n + 3, at: 1, event }));
  const long = await (
    await owner.api('/conversations/import', { method: 'POST', body: start + lines.join('\n') })
  ).json();
  await owner.request('share', { ...long, shared: true });

  const download = await vera.api(`/conversations/${long.conversation}/export?format=jsonl`);
  await owner.request('share', { ...long, shared: false });
  await owner.request('rename', { ...long, title: 'Secret' });
  await expect(download.text()).rejects.toThrow('terminated');
});

test('a conversation shows who is watching, and more tabs of one person tell nobody anything', async () => {
  const muster = await startMuster();
  const vera = await invite(muster, 'Vera', 'viewer');
  const team = await muster.create();
  expect(presence(team)).toMatchObject({ people: ['owner'], count: 1 });
  await team.request('share', { shared: true });
  const tabs = await Promise.all(Array.from({ length: 20 }, () => vera.watch(team.conversation)));
  for (const viewer of [team, ...tabs])
    await expect.poll(() => presence(viewer)).toMatchObject({ people: ['owner', 'Vera'], count: 2 });
  for (const tab of tabs) tab.connection.close();
  await expect.poll(() => presence(team).people).toEqual(['owner']);
  expect(team.frames.filter(({ type }) => type === 'presence')).toHaveLength(3);
});

test("an operator's commands keep their order, though each is checked against the store", async () => {
  const muster = await startMuster();
  const olga = await invite(muster, 'Olga', 'operator');
  const team = await olga.create();
  const { conversation } = team;
  const socket = await socketOf(muster, olga);
  const titles = Array.from({ length: 30 }, (_, n) => `Title ${n}`);
  socket.command({ type: 'subscribe', conversation });
  socket.command({ type: 'unsubscribe', conversation });
  await Promise.all(titles.map((title) => socket.ask({ type: 'rename', conversation, title })));
  await expect.poll(() => team.all('conversation.renamed').map(({ title }) => title)).toEqual(titles);
  expect(socket.frames.filter(({ event }) => event?.type === 'conversation.renamed')).toEqual([]);
});
