import { expect, test } from 'vitest';
import { editDatabase } from '../../support/database.ts';
import { call, hang } from '../../support/model.ts';
import { startSchedules } from './support.ts';

/** A schedule whose first run is at work, and never ends by itself. */
async function startRun() {
  const schedules = await startSchedules({ script: { leader: [hang('So'), 'Next.'] } });
  const { id } = await schedules.create();
  const runNow = () => schedules.request('POST', `/${id}/run`);
  const team = await schedules.muster.watch((await runNow()).runs[0].conversation);
  await team.streams('So');
  return { ...schedules, runNow, team };
}

test('the next due run takes the place of a stopped one, whose conversation stays', async () => {
  const { muster, team, runsAre, restartWith } = await startRun();
  await team.stop();
  await runsAre('paused');
  await restartWith((schedule) => {
    schedule.nextAt = 1;
  });
  expect(await runsAre('done', 'stopped')).toMatchObject([
    { summary: 'Next.' },
    { summary: 'You stopped the team.', conversation: team.conversation, endedAt: expect.any(Number) },
  ]);
  expect((await muster.watch(team.conversation)).state.state).toBe('paused');
});

test('a run whose conversation cannot be loaded says so, and holds up nothing', async () => {
  const { muster, team, runsAre, runNow } = await startRun();
  team.connection.close();
  await muster.kill();
  await editDatabase(muster, `UPDATE events SET json = '{' WHERE seq = 3`);
  await muster.start();
  expect(await runsAre('paused')).toMatchObject([
    { summary: expect.stringContaining('cannot be loaded'), unread: true },
  ]);
  await runNow();
  await runsAre('done', 'stopped');
});

test('a run says which questions nobody answered and which approval it waits for, and stopping it makes way', async () => {
  const ask = call('ask', { to: 'user', question: 'Which one?' });
  const { muster, request, create, runsAre } = await startSchedules({
    script: { leader: [ask, call('write_file', { path: 'a.txt', content: 'a' }), 'Next.'] },
  });
  const { id } = await create({ role: 'generalist', permissions: 'ask' });
  await request('POST', `/${id}/run`);
  const [run] = await runsAre('needs_user');
  expect(run).toMatchObject({
    summary: expect.stringMatching(/waits for your approval: write_file .*a\.txt/),
    unanswered: [{ text: 'Which one?' }],
  });
  await (await muster.watch(run.conversation)).stop();
  await runsAre('paused');
  await request('POST', `/${id}/run`);
  await runsAre('done', 'stopped');
});
