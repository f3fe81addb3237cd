import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { call, gate, hang, thenNotes, times } from '../../support/model.ts';
import { query } from '../../support/postgres.ts';
import { needs } from '../../support/programs.ts';
import { prepareServers, startRemoteTeam } from './support.ts';

const jobsIn = async (url) =>
  (await query(url, "SELECT id FROM bullmq.job WHERE queue = 'conversations'")).map(({ id }) => id);

test('the servers talk on channels whose names only a reader of their tables knows', async (context) => {
  const { url, team } = await startRemoteTeam(context, { script: { leader: ['Hello.'] } });
  await team.event('round.finished');
  const [{ json }] = await query(url, "SELECT json FROM muster.records WHERE kind = 'bus'");
  const listener = new pg.Client(url);
  await listener.connect();
  onTestFinished(() => listener.end());
  await listener.query(`LISTEN muster_all; LISTEN ${JSON.parse(json)}_all`);
  const heard = once(listener, 'notification');
  await team.request('rename', { title: 'Private' });
  expect((await heard)[0].channel).toMatch(/^muster_\w{26}_all$/);
});

test('a server that does not hold a team shows it live, steers it and reads its context', async (context) => {
  // Far more than one notification holds, in parts that are alike and in characters of every width.
  const long = `${'a'.repeat(30_000)} ${'é€😀\0\x01\n"\\'.repeat(3000)}`;
  const rest = gate();
  const { holder, other, team, model } = await startRemoteTeam(context, {
    script: { leader: [hang('Half'), { text: 'Second ', until: rest, more: long }] },
  });
  await team.streams('Half');
  await team.send(long);
  await team.streams('Second');
  const late = await Promise.all([other.watch(team.conversation, {}), holder.watch(team.conversation)]);
  for (const viewer of late) await viewer.streams('Second');
  rest.open();
  for (const viewer of [team, ...late]) await viewer.event('round.finished', { text: `Second ${long}` });

  expect(model.requests[0].aborted).toBe(true);
  expect(other.logged('holds a conversation')).toEqual([]);
  const { messages } = await (await other.api(`/conversations/${team.conversation}/context?agent=leader`)).json();
  expect(messages.at(-1).text).toContain('é€😀');
  await expect(team.send('Hello', { to: 'Nobody' })).rejects.toMatchObject({ code: 'not_found' });

  await Promise.all(times(20, (index) => team.request('rename', { title: `Title ${index}` })));
  await team.event('conversation.renamed', { title: 'Title 19' });
  expect(team.all('conversation.renamed').map(({ title }) => title)).toEqual(times(20, (index) => `Title ${index}`));
});

test('every server lists what a team’s commands listen on', async (context) => {
  needs(context, 'bwrap');
  const command = `node -e "require('http').createServer().listen(0, 'localhost')"`;
  const { holder, other, team } = await startRemoteTeam(context, {
    script: { leader: thenNotes(call('run_command', { command, background: true })) },
  });
  const listedBy = async (server) => (await server.api(`/conversations/${team.conversation}/servers`)).json();
  await expect.poll(async () => (await listedBy(holder)).servers).toHaveLength(1);
  expect(await listedBy(other)).toEqual(await listedBy(holder));
});

test('fork, import and delete work from any server, and every server’s list hears of them', async (context) => {
  const { holder, other, team, url } = await startRemoteTeam(context, { script: { leader: () => 'Done.' } });
  await team.reaches('idle');
  const heard = [holder, other].map(() => []);
  const watchers = [holder, other].map((server, index) =>
    server.connect({ onList: ({ type, conversation }) => heard[index].push(`${type} ${conversation}`) }),
  );
  for (const watcher of watchers) await watcher.request('watch', {});

  const fork = await team.request('fork');
  const body = await (await other.api(`/conversations/${team.conversation}/export?format=jsonl`)).text();
  const imported = await (await other.api('/conversations/import', { method: 'POST', body })).json();
  for (const { conversation } of [fork, imported]) {
    const copy = await other.watch(conversation);
    await copy.send('Again');
    await copy.until(() => copy.all('round.finished').length === 2);
  }
  await team.request('delete');
  await team.until(() => team.frames.some(({ message }) => message === 'The conversation was deleted.'));
  const expected = [`listed ${fork.conversation}`, `listed ${imported.conversation}`, `deleted ${team.conversation}`];
  for (const frames of heard) await expect.poll(() => frames).toEqual(expect.arrayContaining(expected));

  for (const conversation of [team.conversation, 'unknown', '12', 'a:b'])
    await expect(team.request('stop', { conversation })).rejects.toMatchObject({ code: 'not_found' });
  await expect.poll(async () => (await jobsIn(url)).sort()).toEqual([fork.conversation, imported.conversation].sort());
});

test('a job ends when its conversation leaves memory, and the next command places it again', async (context) => {
  const { add, url } = await prepareServers(context, { script: { leader: () => 'Done.' } });
  const servers = await Promise.all([add(), add()]);
  const first = await servers[0].create();
  const { conversation } = first;
  expect(await jobsIn(url)).toEqual([conversation]);
  const remote = await servers[1].watch(conversation);
  for (const { connection } of [first, remote]) connection.close();
  await expect.poll(() => jobsIn(url), { timeout: 40_000 }).toEqual([]);

  await Promise.all(servers.map((server) => server.connect().request('send', { conversation, text: 'Go' })));
  const team = await servers[1].watch(conversation);
  await team.reaches('idle');
  expect(team.all('message.queued', { kind: 'user' })).toHaveLength(2);
  expect(team.all('conversation.recovered')).toEqual([]);
});

test('servers agree on the owner’s token, which the database never holds', async (context) => {
  const { add, data, url } = await prepareServers(context, { env: { MUSTER_TOKEN: '' } });
  const servers = await Promise.all([add(), add(), add()]);
  expect(servers.map(({ token }) => token)).toEqual(times(3, () => readFileSync(join(data, 'token'), 'utf8').trim()));
  for (const server of servers) expect((await server.api('/conversations')).status).toBe(200);
  expect(existsSync(join(data, 'muster.db'))).toBe(false);
  expect(await query(url, 'SELECT kind FROM muster.records')).toEqual([{ kind: 'bus' }]);
});

test('muster run holds its own conversation, where servers can show it, and takes on no other', async (context) => {
  const rest = gate();
  const { add, launch, model, url } = await prepareServers(context, {
    script: { leader: ({ text }) => (text.includes('Mine') ? { text: 'My ', until: rest, more: 'answer.' } : hang()) },
  });
  const first = await add();
  const theirs = await first.create();
  await theirs.send('Theirs');
  await expect.poll(() => model.requests.length).toBe(1);
  await first.kill('SIGTERM');

  const { ended } = launch(['run', 'Mine']);
  await expect.poll(() => model.requests.length).toBe(2);
  expect(await query(url, 'SELECT state FROM bullmq.job WHERE id = $1', [theirs.conversation])).toEqual([
    { state: 'waiting' },
  ]);
  const mine = (await jobsIn(url)).find((id) => id !== theirs.conversation);
  const viewer = await (await add()).watch(mine);
  await viewer.streams('My');
  rest.open();
  expect(await ended).toMatchObject({ code: 0, stdout: 'My answer.\n' });
  await viewer.reaches('idle');
  expect(viewer.all('conversation.recovered')).toEqual([]);
});
