import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, gate, hang, thenNotes, times } from '../../support/model.ts';
import { freshDatabase, query, startPostgres } from '../../support/postgres.ts';
import { startProxy } from '../../support/postgres-proxy.ts';
import { isRunning, pidOf, slowCommand } from '../../support/processes.ts';
import { prepareServers, startRemoteTeam } from './support.ts';

const halfThenWhole = { leader: [hang('Half'), 'Whole.'] };

test.for(['SIGTERM', 'SIGINT'])(
  '%s hands a team over, with no pause and no break for its viewer',
  async (signal, context) => {
    const { holder, other, team } = await startRemoteTeam(context, { script: halfThenWhole });
    await team.streams('Half');
    expect((await holder.kill(signal)).code).toBe(0);
    await team.reaches('idle');
    expect(team.all('round.finished')).toMatchObject([{ interrupted: true }, { text: 'Whole.' }]);
    expect(team.all('conversation.recovered')).toMatchObject([{ handedOver: true, reloaded: true }]);
    expect(team.drafts.size).toBe(0);
    expect(other.drops).toBe(0);
  },
);

test('Ctrl-C on the last server pauses its teams', async (context) => {
  const { add } = await prepareServers(context, { script: halfThenWhole });
  const server = await add();
  const team = await server.create();
  await team.send('Go');
  await team.streams('Half');
  expect((await server.kill('SIGINT')).code).toBe(0);
  expect((await (await add()).watch(team.conversation)).state.paused).toBe('Muster was shut down.');
});

test('a frozen server loses its team, and on waking kills its command and writes nothing', async (context) => {
  const rest = gate();
  const { holder, other, team, model, workspace } = await startRemoteTeam(context, {
    create: { permissions: 'unrestricted' },
    script: {
      leader: [
        call('run_command', { command: `echo once >> count; ${slowCommand('slow')}`, background: true }),
        { text: 'Stale ', until: rest, calls: call('run_command', { command: 'echo stale >> count' }).calls },
        ...times(3, () => 'Taken over.'),
      ],
    },
  });
  const pid = await pidOf(workspace, 'slow');
  await team.streams('Stale');
  const local = await holder.watch(team.conversation);
  holder.child.kill('SIGSTOP');
  rest.open();
  const renamed = team.request('rename', { title: 'Lost' }).catch(({ code }) => code);
  await team.send('Are you there?', { when: 'after' });
  expect(await renamed).toBe('disconnected');
  await team.reaches('idle');

  holder.child.kill('SIGCONT');
  await expect.poll(() => isRunning(pid)).toBe(false);
  await local.request('rename', { title: 'After' });
  for (const viewer of [team, local]) await viewer.event('conversation.renamed', { title: 'After' });
  expect(local.events).toEqual(team.events);
  expect(team.all('conversation.renamed')).toHaveLength(1);
  expect(team.all('message.queued', { text: 'Are you there?' })).toHaveLength(1);
  expect(team.all('conversation.state', { state: 'paused' })).toEqual([]);
  expect(readFileSync(join(workspace, 'count'), 'utf8')).toBe('once\n');
  expect(model.requests.at(-1).text).not.toContain('Stale');
  expect(holder.drops + other.drops).toBe(0);
});

test('when only the line between servers breaks, a draft carries on where it was', async (context) => {
  const rest = gate();
  const { other, holder, team, model, url } = await startRemoteTeam(context, {
    script: { leader: [{ text: 'First ', until: rest, more: 'and last.' }] },
  });
  await team.streams('First');
  const cut = () =>
    query(
      url,
      `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
       WHERE datname = current_database() AND application_name = 'muster bus'`,
    );
  expect(await cut()).toHaveLength(2);
  for (const server of [holder, other]) await expect.poll(() => server.logged('database failed')).not.toEqual([]);
  await team.request('history', { before: 2 });
  await other.watch(team.conversation);
  await cut();
  rest.open();
  await team.event('round.finished', { text: 'First and last.' });
  expect(model.requests).toHaveLength(1);
  expect(other.drops).toBe(0);
});

test('handovers do not count as failed recoveries', async (context) => {
  const { add, model } = await prepareServers(context, { script: { leader: [...times(6, () => hang()), 'At last.'] } });
  let server = await add();
  const team = await server.create();
  await team.send('Go');
  for (let requests = 1; requests <= 6; requests++) {
    await expect.poll(() => model.requests.length).toBe(requests);
    [, server] = await Promise.all([server.kill('SIGTERM'), add()]);
  }
  await (await server.watch(team.conversation)).event('round.finished', { text: 'At last.' });
});

/** Makes every event an hour older, and says that its server was last alive some minutes earlier than it was. */
async function age(url, minutes) {
  await query(url, 'UPDATE muster.events SET at = at - 3600000');
  await query(
    url,
    "UPDATE bullmq.job SET data = data || jsonb_build_object('lastAlive', (data->>'lastAlive')::bigint - $1)",
    [minutes * 60_000],
  );
}

test('a silent team continues while its servers say that they are alive, and is paused after ten minutes without one', async (context) => {
  const { add, url, model } = await prepareServers(context, { script: { leader: () => hang() } });
  const lastAlive = async () => (await query(url, 'SELECT data FROM bullmq.job'))[0].data.lastAlive;
  const asks = (count) => expect.poll(() => model.requests.length).toBe(count);
  let server = await add();
  const { conversation, send } = await server.create();
  await send('Go');
  await asks(1);

  // After a crash only the mark that is due each minute is made, and without it nine minutes twice would be too long.
  for (const [index, signal] of ['SIGTERM', 'SIGKILL', 'SIGKILL'].entries()) {
    await server.kill(signal);
    await age(url, 9);
    const since = Date.now();
    server = await add();
    await asks(index + 2);
    await expect.poll(lastAlive).toBeGreaterThan(since);
  }
  await server.kill();
  await age(url, 11);
  expect((await (await add()).watch(conversation)).state.paused).toContain('over ten minutes');
  expect(model.requests).toHaveLength(4);
});

test('a team gets a job when a commit sets it to work after its job has ended', async (context) => {
  const url = await freshDatabase(context);
  const proxy = await startProxy(url);
  const { add, model } = await prepareServers(context, { url: proxy.url, script: halfThenWhole });
  const server = await add();
  const team = await server.create();
  await team.send('Go');
  await team.streams('Half');
  await team.stop();
  await team.request('unsubscribe');
  const delayed = proxy.delay('conversation.state');
  const resumed = team.resume().catch(({ code }) => code);
  const deliver = await delayed;
  // As if the job had moved to a server that found the team at rest.
  await query(url, 'DELETE FROM bullmq.job');
  expect(await resumed).toBe('disconnected');
  deliver();
  await expect.poll(() => model.requests.length).toBe(2);
});

test('a viewer is told when the next holder cannot load its team, and carries on once it can', async (context) => {
  const { holder, team, url } = await startRemoteTeam(context, { script: halfThenWhole });
  await team.streams('Half');
  await query(url, 'UPDATE muster.events SET format = format + 100');
  await holder.kill('SIGTERM');
  await team.until(() => team.frames.some(({ type, message }) => type === 'problem' && /newer Muster/.test(message)));
  await query(url, 'UPDATE muster.events SET format = format - 100');
  await team.event('round.finished', { text: 'Whole.' });
});

test('a team at work that has no job, as after a migration, continues when a server starts', async (context) => {
  const { add, url, model } = await prepareServers(context, { script: halfThenWhole });
  const server = await add();
  const team = await server.create();
  await team.send('Go');
  await team.streams('Half');
  await server.kill();
  await query(url, 'DROP SCHEMA bullmq CASCADE');
  await add();
  await expect.poll(() => model.requests.length).toBe(2);
});

test('a server that is cut off for long is not ready and kills its commands, and the team then continues', async (context) => {
  const postgres = await startPostgres(context);
  const { holder, other, team, workspace } = await startRemoteTeam(context, {
    url: postgres.url,
    create: { permissions: 'unrestricted' },
    script: { leader: thenNotes(call('run_command', { command: slowCommand('slow') })) },
  });
  const pid = await pidOf(workspace, 'slow');
  const readiness = () => Promise.all([holder, other].map(async ({ url }) => (await fetch(`${url}/readyz`)).status));
  await postgres.stop();
  await expect.poll(readiness).toEqual([503, 503]);
  await expect.poll(() => isRunning(pid), { timeout: 30_000, interval: 200 }).toBe(false);
  await postgres.start();
  await team.reaches('idle');
  expect(team.all('tool.finished')).toMatchObject([{ outcome: 'unknown' }]);
  await expect.poll(readiness).toEqual([200, 200]);
  expect(other.drops).toBe(0);
});

test('a server that still has the lock steps back when the journal has moved on', async (context) => {
  const { team, model, url } = await startRemoteTeam(context, { script: { leader: thenNotes(hang('Half')) } });
  await team.streams('Half');
  // As a former holder's last commit would, if it arrived late.
  await query(
    url,
    `WITH moved AS (UPDATE muster.conversations SET seq = seq + 1 RETURNING id, seq)
     INSERT INTO muster.events (conversation, seq, at, format, json) SELECT id, seq, $1, 1, $2 FROM moved`,
    [Date.now(), JSON.stringify({ type: 'conversation.renamed', title: 'Late' })],
  );
  await team.send('Next');
  await team.reaches('idle');
  expect(team.state.title).toBe('Late');
  expect(team.all('message.queued', { text: 'Next' })).toHaveLength(1);
  expect(model.requests[0].aborted).toBe(true);
});
