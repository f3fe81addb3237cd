import { execFile } from 'node:child_process';
import { copyFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { bearer, invite } from '../../api/people/support.ts';
import { deliver, ON_WEBHOOK } from '../../features/schedules/support.ts';
import { editDatabase } from '../../support/database.ts';
import { tempFolder } from '../../support/folders.ts';
import { hang, times } from '../../support/model.ts';
import { prepare, startMuster, startTeam } from '../../support/muster.ts';
import { DATABASE_PASSWORD, freshDatabase, postgresProgram } from '../../support/postgres.ts';
import { listing, open, readAll, said, say, sqliteIn } from './stores.ts';

const run = promisify(execFile);
const script = { leader: ({ last }) => (last.includes('Go') ? 'The first answer.' : 'The second answer.') };
const exported = async (muster, id) => (await muster.api(`/conversations/${id}/export?format=jsonl`)).text();
const listed = async (muster) => (await (await muster.api('/conversations')).json()).conversations;

async function migrate(data, url) {
  const { launch } = await prepare({ env: { MUSTER_DATABASE_URL: url } });
  return launch(['migrate', '--data', data]).ended;
}

/** It has the conversation as `before`, finds its words, and can go on with it. */
async function expectWhole(muster, id, before) {
  expect(await exported(muster, id)).toBe(before);
  expect((await (await muster.api('/search?q=first answer')).json()).hits).toMatchObject([{ conversation: id }]);
  const team = await muster.watch(id);
  await team.send('And then?');
  await team.event('round.finished', { text: 'The second answer.' });
}

test('migrate copies conversations, tokens and schedules, and pg_dump then backs them up', async (context) => {
  const url = await freshDatabase(context);
  const { muster, team } = await startTeam({ script });
  await team.reaches('idle');
  const post = async (path, body) => (await muster.api(path, { method: 'POST', body: JSON.stringify(body) })).json();
  const { token } = await post('/tokens', { name: 'watcher', access: 'viewer' });
  await post('/schedules', { name: 'Yearly', task: 'Tidy', when: '0 0 1 1 *', timeZone: 'UTC' });
  const schedules = await (await muster.api('/schedules')).text();
  expect(schedules).toContain('Yearly');
  const before = await exported(muster, team.conversation);

  expect(await migrate(muster.data, url)).toMatchObject({ code: 1, stderr: expect.stringContaining('Stop it first') });
  await muster.kill('SIGTERM');
  const report = `Copied and verified. Conversations: 1. Events: ${team.events.length}. Tokens and schedules: 2.\n`;
  expect(await migrate(muster.data, url)).toMatchObject({ code: 0, stdout: report });
  expect(await migrate(muster.data, url)).toMatchObject({ code: 0, stdout: report });

  const dump = join(tempFolder(), 'muster.dump');
  const restored = await freshDatabase(context);
  const first = await startMuster({ script, env: { MUSTER_DATABASE_URL: url } });
  await run(postgresProgram('pg_dump'), ['--format=custom', '--file', dump, url]);
  await run(postgresProgram('pg_restore'), ['--no-owner', '--dbname', restored, dump]);
  for (const server of [first, await startMuster({ script, env: { MUSTER_DATABASE_URL: restored } })]) {
    await expectWhole(server, team.conversation, before);
    expect(await (await server.api('/schedules')).text()).toBe(schedules);
    expect((await fetch(`${server.url}/api/status`, { headers: { authorization: `Bearer ${token}` } })).status).toBe(
      200,
    );
  }

  await first.api('/tokens/watcher', { method: 'DELETE' });
  await first.connect().request('delete', { conversation: team.conversation });
  expect((await migrate(muster.data, url)).stdout).toContain('Conversations: 0. Events: 0. Tokens and schedules: 1.');
  expect((await bearer(first, token).api('/status')).status).toBe(401);
  expect(await listed(first)).toEqual([]);
});

test('migrate completes an interrupted copy of many and large journals, and overwrites nothing', async (context) => {
  const url = await freshDatabase(context);
  const data = tempFolder();
  const [from, to] = [await open(sqliteIn(data)), await open({ url })];
  const texts = [...times(2500, (index) => `\0\ud800 ${index}`), ...times(5, () => 'x'.repeat(600_000))];
  await say(from, 'long', 0, ...texts);
  await Promise.all(times(40, (index) => say(from, `short${index}`, 0, 'Hello')));
  await say(to, 'long', 0, ...texts.slice(0, 1100));

  expect(await migrate(data, url)).toMatchObject({ code: 0, stdout: expect.stringContaining('41. Events: 2545.') });
  expect(await readAll(to, 'long')).toEqual(said(0, ...texts));

  await say(from, 'short7', 1, 'Here');
  await say(to, 'short7', 1, 'There');
  const { code, stderr } = await migrate(data, url);
  expect([code, stderr]).toEqual([1, expect.stringContaining('different event 2 in conversation short7')]);
  expect(await readAll(to, 'short7')).toEqual(said(0, 'Hello', 'There'));
});

test('migrate names what is wrong, and never the password', async (context) => {
  const url = await freshDatabase(context);
  const data = tempFolder();
  expect(await migrate(data, '')).toMatchObject({ code: 2, stderr: expect.stringContaining('MUSTER_DATABASE_URL') });
  expect(await migrate(data, url)).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no') });
  await open(sqliteIn(data));
  const { code, stderr } = await migrate(data, `${url}_missing`);
  expect([code, stderr]).toEqual([1, expect.stringContaining('does not exist')]);
  expect(stderr).not.toContain(DATABASE_PASSWORD);
});

test('a backup of a running server is private, replaces no file, and restores', async () => {
  const { muster, team } = await startTeam({ script });
  await team.reaches('idle');
  await muster.api('/search?q=answer');
  const file = join(tempFolder(), 'it’s a backup.db');
  expect((await muster.launch(['backup', join(tempFolder(), 'no/b.db')]).ended).stderr).toMatch(/no folder \S+\/no\. /);
  expect(await muster.launch(['backup', file]).ended).toMatchObject({ code: 0, stderr: expect.stringContaining(file) });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await muster.launch(['backup', file]).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('exists'),
  });

  const data = tempFolder();
  copyFileSync(file, join(data, 'muster.db'));
  const restored = await startMuster({ script, args: ['--data', data] });
  await expectWhole(restored, team.conversation, await exported(muster, team.conversation));
});

test('a restored backup brings back no revoked secret, and its team does not carry on from an old point', async () => {
  const { muster, team } = await startTeam({ script: { leader: () => hang('Half') } });
  await team.streams('Half');
  const [vera, walt] = [await invite(muster, 'Vera', 'viewer'), await invite(muster, 'Walt', 'viewer')];
  const hook = await (await muster.api('/schedules', { method: 'POST', body: JSON.stringify(ON_WEBHOOK) })).json();
  const file = join(tempFolder(), 'backup.db');
  await muster.launch(['backup', file]).ended;
  await muster.api('/tokens/Vera', { method: 'DELETE' });
  await muster.api(`/schedules/${hook.id}/secret`, { method: 'POST' });

  await muster.kill('SIGTERM');
  copyFileSync(file, join(muster.data, 'muster.db'));
  await editDatabase(muster, 'UPDATE events SET at = at - 3600000');
  await muster.start();
  expect([(await vera.api('/status')).status, (await walt.api('/status')).status]).toEqual([401, 200]);
  expect((await (await muster.api('/tokens')).json()).tokens).toMatchObject([{ name: 'Walt' }]);
  expect(await deliver(hook, '{}')).toMatch(/^401 .* is revoked/);
  await expect.poll(() => listed(muster)).toMatchObject([{ state: 'paused' }]);
});

test.for(['SQLite', 'PostgreSQL'])(
  'retention deletes only what has expired, and only when set: %s',
  async (kind, context) => {
    const url = kind === 'PostgreSQL' ? await freshDatabase(context) : undefined;
    const { muster, team } = await startTeam({
      script: { leader: () => hang('Hm') },
      env: { MUSTER_DATABASE_URL: url },
    });
    await team.streams('Hm');
    const store = await open({ ...sqliteIn(muster.data), url });
    const created = (await readAll(store, team.conversation)).slice(0, 2);
    const daysAgo = (days) => ({ updatedAt: Date.now() - days * 86_400_000 });
    await store.append(listing('old', daysAgo(31)), 0, created);
    await store.append(listing('recent', daysAgo(29)), 0, created);

    const ids = async () => (await listed(muster)).map(({ id }) => id);
    await muster.restart('SIGTERM');
    // The first pass follows recovery.
    await team.event('conversation.recovered');
    expect(await ids()).toContain('old');
    await muster.api('/settings', { method: 'PATCH', body: '{"retentionDays": 30}' });
    await muster.restart('SIGTERM');
    await expect.poll(ids).toEqual([team.conversation, 'recent']);
    expect(await readAll(store, 'old')).toEqual([]);
  },
);
