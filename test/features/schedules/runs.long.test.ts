import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { call, hang } from '../../support/model.ts';
import { API_KEY } from '../../support/muster.ts';
import { startSchedules, YEARLY } from './support.ts';

const YEAR = 366 * 86_400_000;

test('a single time makes one conversation on its own terms, whose result is unread until marked', async () => {
  const { muster, request, create, runsAre, list } = await startSchedules({ script: { leader: ['All is well.'] } });
  const workspace = tempFolder();
  const when = new Date(Date.now() + 4000).toISOString().slice(0, 19);
  const { id } = await create({ when, workspace, role: 'worker', permissions: 'readonly', budget: { tokens: 90_000 } });
  const [run] = await runsAre('done');
  expect(run).toMatchObject({ summary: 'All is well.', unread: true, dueAt: Date.parse(`${when}Z`) });
  expect((await list())[0].nextAt).toBeUndefined();
  const { state } = await muster.watch(run.conversation);
  expect(state).toMatchObject({ title: 'Digest', workspace, permissions: 'readonly', budget: 90_000 });
  expect(state.agents[0].role).toBe('worker');

  expect((await request('GET', '/unread')).unread).toEqual([
    { schedule: id, run: run.id, conversation: run.conversation },
  ]);
  await request('POST', `/${id}/read`);
  await muster.restart();
  expect((await request('GET', '/unread')).unread).toEqual([]);
  await runsAre('done');
});

test('the times missed while the server was down make one run, unless the schedule is paused', async () => {
  const { muster, request, create, runsAre, restartWith, list } = await startSchedules({
    script: { leader: ['Caught up.'] },
  });
  const { id, nextAt } = await create();
  const missYears = (schedule) => {
    schedule.nextAt -= 3 * YEAR;
  };
  await restartWith(missYears);
  await runsAre('done');
  expect((await list())[0].nextAt).toBe(nextAt);

  await request('POST', `/${id}/pause`);
  await restartWith(missYears);
  expect(await request('POST', `/${id}/resume`)).toMatchObject({ paused: false, nextAt });
  await runsAre('done');
  expect(muster.model.requests).toHaveLength(1);
});

test('a run that is killed at work is followed to its end', async () => {
  const { muster, request, create, runsAre } = await startSchedules({ script: { leader: [hang('So'), 'Finished.'] } });
  const { runs } = await request('POST', `/${(await create()).id}/run`);
  await (await muster.watch(runs[0].conversation)).streams('So');
  await muster.restart();
  expect(await runsAre('done')).toMatchObject([{ conversation: runs[0].conversation, summary: 'Finished.' }]);
});

test.each(['before creating', 'before sending', 'after sending'])('a crash %s leaves one run', async (moment) => {
  const { muster, create, runsAre, restartWith } = await startSchedules({ script: { leader: ['Once.'] } });
  await create({ task: 'Edited since' });
  const team = moment === 'before creating' ? undefined : await muster.create();
  if (moment === 'after sending') {
    await team.send(YEARLY.task, { id: 'run-1' });
    await team.reaches('idle');
  }
  const { conversation } = team ?? {};
  await restartWith(({ runs }) =>
    runs.push({ id: 'run-1', startedAt: 1, state: 'starting', unread: false, task: YEARLY.task, conversation }),
  );
  expect(await runsAre('done')).toMatchObject([{ summary: 'Once.' }]);
  expect(muster.model.requests.map(({ last }) => last)).toEqual([expect.stringContaining(YEARLY.task)]);
});

test('questions are declined, an approval waits, and a due run waits for the one before it', async () => {
  const ask = call('ask', { to: 'user', question: 'Which one?' });
  const { muster, request, create, runsAre, restartWith } = await startSchedules({
    script: { leader: [ask, ask, call('write_file', { path: 'a.txt', content: 'a' }), 'First.', 'Second.'] },
  });
  const { id } = await create({ role: 'generalist', permissions: 'ask' });
  await request('POST', `/${id}/run`);
  const [{ conversation }] = await runsAre('needs_user');
  expect(muster.model.requests[2].last).toContain('No answer will come');
  expect((await request('POST', `/${id}/run`)).error.message).toContain('awaits your approval');

  await restartWith((schedule) => {
    schedule.nextAt = 1;
  });
  await runsAre('needs_user');
  const team = await muster.watch(conversation);
  await team.decide({ approval: team.state.approvals[0].approval, allow: true });
  expect(await runsAre('done', 'done')).toMatchObject([{ summary: 'Second.', dueAt: 1 }, { summary: 'First.' }]);
});

test('at the branch of a workflow, the agent picks the route', async () => {
  const workflow = `---
name: notes
description: Writes notes
nodes:
  - {id: begin, kind: start, next: route}
  - {id: route, kind: branch, next: [{target: migrate, condition: It breaks}, {target: done, condition: It does not}]}
  - {id: migrate, kind: stage, goal: Write upgrade steps, next: done}
  - {id: done, kind: end}
---
`;
  const leader = ({ last }) => {
    if (last.includes('Goal: Write upgrade steps')) return call('report_stage', { summary: 'Written' });
    if (last.includes('report_stage')) return call('report_stage', { summary: 'It breaks', next: 'migrate' });
    return 'Noted.';
  };
  const { muster, request, create, runsAre } = await startSchedules({
    script: { leader },
    files: { '.muster/workflows/notes/WORKFLOW.md': workflow },
  });
  await request('POST', `/${(await create({ workflow: 'notes' })).id}/run`);
  const [{ conversation }] = await runsAre('done');
  const { state } = await muster.watch(conversation);
  expect(state.workflow).toMatchObject({ status: 'done', visited: expect.arrayContaining(['migrate']) });
});

test('a run leaves the history when its conversation is deleted', async () => {
  const { muster, request, create, runsAre } = await startSchedules({ script: { leader: [hang('So'), 'Next.'] } });
  const { id } = await create();
  const team = await muster.watch((await request('POST', `/${id}/run`)).runs[0].conversation);
  await team.streams('So');
  await team.stop();
  expect(await runsAre('paused')).toMatchObject([{ summary: 'You stopped the team.' }]);
  await team.request('delete');
  await request('POST', `/${id}/run`);
  await runsAre('done');
});

test('a run that cannot start fails with the cause', async () => {
  const { create, runsAre, restartWith } = await startSchedules({ script: {} });
  await create();
  await restartWith((schedule) => Object.assign(schedule, { role: 'gone', nextAt: 1 }));
  expect(await runsAre('failed')).toMatchObject([{ summary: expect.stringContaining('no role "gone"'), unread: true }]);
});

test('a schedule is checked, changed and deleted, and keeps no secret', async () => {
  const { request, create, list } = await startSchedules({ script: {} });
  for (const [fields, cause] of [
    [{ when: '61 * * * *' }, 'minute (0-59)'],
    [{ when: '* * * * * *' }, 'five fields'],
    [{ when: '2020-01-01 09:00' }, 'no time in the future'],
    [{ when: '0 0 31 2 *' }, 'no time in the future'],
    [{ timeZone: 'Mars/Base' }, 'not a time zone'],
    [{ task: ' ' }, 'task is empty'],
    [{ role: 'nobody' }, 'no role'],
    [{ workflow: 'nothing' }, 'no workflow'],
    [{ model: 'none' }, 'no model'],
    [{ workspace: 'missing' }, 'not a folder'],
    [{ permission: 'ask' }, 'permission'],
  ])
    expect((await create(fields)).error.message).toContain(cause);

  const { id } = await create({ task: `Use ${API_KEY}` });
  expect(JSON.stringify(await list())).not.toContain(API_KEY);
  const timing = { when: '2999-05-01 09:00', timeZone: 'Asia/Tokyo' };
  const nextAt = Date.parse('2999-05-01T00:00Z');
  expect(await request('POST', '/preview', timing)).toEqual({ next: [nextAt] });
  expect(await request('PUT', `/${id}`, { ...YEARLY, ...timing })).toMatchObject({ id, nextAt });
  await request('DELETE', `/${id}`);
  expect(await list()).toEqual([]);
  expect((await request('POST', `/${id}/run`)).error.code).toBe('not_found');
});
