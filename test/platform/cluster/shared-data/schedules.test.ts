import pg from 'pg';
import { expect, test, vi } from 'vitest';
import { deliver, ON_WEBHOOK, YEARLY } from '../../../features/schedules/support.ts';
import { ask, get } from '../../../library/editor/support.ts';
import { tempFolder } from '../../../support/folders.ts';
import { times } from '../../../support/model.ts';
import { prepareServers } from '../support.ts';

const soon = () => new Date(Date.now() + 4000).toISOString().slice(0, 19);
const allAre = (server, state) =>
  vi.waitUntil(async () => {
    const { schedules } = await get(server, '/schedules');
    return schedules.every(({ runs }) => runs[0]?.state === state) && schedules;
  }, 40_000);

test('each time starts one run, on servers that share nothing but the store', async (context) => {
  const { add, model } = await prepareServers(context, { script: { leader: () => 'Written.' } });
  const servers = await Promise.all([add(), add('--data', tempFolder())]);
  for (const index of times(6, Number))
    await ask(servers[index % 2], 'POST', '/schedules', { ...YEARLY, name: `${index}`, when: soon() });
  const schedules = await allAre(servers[0], 'done');
  expect(schedules).toMatchObject(times(6, (index) => ({ name: `${index}`, runs: [{ summary: 'Written.' }] })));
  expect(await get(servers[1], '/schedules')).toEqual({ schedules });
  const { conversations } = await get(servers[1], '/conversations');
  expect(conversations.map(({ title }) => title).sort()).toEqual(times(6, String));
  expect(model.requests).toHaveLength(6);

  // Changes through both at once lose none.
  const path = `/schedules/${schedules[0].id}`;
  await Promise.all([ask(servers[0], 'POST', `${path}/pause`), ask(servers[1], 'POST', `${path}/read`)]);
  expect((await get(servers[0], '/schedules')).schedules[0]).toMatchObject({ paused: true, runs: [{ unread: false }] });
});

test('a run whose server dies in mid-launch is started by another, once', async (context) => {
  const { add, model, url } = await prepareServers(context, { script: { leader: () => 'Written.' } });
  const doomed = await add();
  const obstacle = new pg.Client(url);
  await obstacle.connect();
  await obstacle.query('BEGIN; LOCK muster.events IN EXCLUSIVE MODE');
  await ask(doomed, 'POST', '/schedules', { ...YEARLY, when: soon() });
  await allAre(doomed, 'starting');
  await doomed.kill();
  await obstacle.end();
  expect(await allAre(await add(), 'done')).toMatchObject([{ runs: [{ summary: 'Written.' }] }]);
  expect(model.requests).toHaveLength(1);
});

test('a delivery that reaches two servers at once, and a third after both have died, runs once', async (context) => {
  const { add, model } = await prepareServers(context, { script: { leader: () => 'Labelled.' } });
  const servers = await Promise.all([add(), add()]);
  const post = { method: 'POST', body: JSON.stringify(ON_WEBHOOK) };
  const { id, secret } = await (await servers[0].api('/schedules', post)).json();
  const deliverTo = ({ url }) => deliver({ url: `${url}/api/webhooks/${id}`, secret }, '{"issue": 1}\0');
  const outcomes = await Promise.all(times(6, (index) => deliverTo(servers[index % 2])));
  expect(outcomes.sort()).toEqual(['200 queued', ...times(5, () => '200 repeated')]);
  await allAre(servers[1], 'done');

  await Promise.all(servers.map((server) => server.kill()));
  const third = await add();
  expect(await deliverTo(third)).toBe('200 repeated');
  expect(await allAre(third, 'done')).toMatchObject([{ waiting: 0, runs: [{ summary: 'Labelled.' }] }]);
  expect(model.requests).toHaveLength(1);
});
