import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyEvent, emptyState } from '../../../shared/state/apply-event.ts';
import { assign, call, gate, hang, thenNotes, times } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';

const board = (team) => team.state.tasks.map(({ task, state }) => `${task} ${state}`);
const chain = [assign('First'), assign('Second', { after: ['T1'] }), assign('Third', { after: ['t1', 'T2'] })];
const unrestricted = { permissions: 'unrestricted' };

test('a chain runs with no call to the leader in between, and each task gets the results that it comes after', async () => {
  const { team, model } = await startTeam({
    script: { leader: thenNotes(chain), Worker_1: ['Apples'], Worker_2: ['Pears'], Worker_3: ['Cider'] },
  });
  await team.reaches('idle');
  expect(model.requestsOf('Worker_2')[0].text).toContain('Apples');
  expect(model.requestsOf('Worker_3')[0].text).toMatch(/Apples.*Pears.*Third/s);
  expect(model.requestsOf('leader')).toHaveLength(3);
  expect(model.requestsOf('leader')[2].text).toMatch(/task="T1">\nApples.*task="T2">\nPears.*task="T3">\nCider/s);
  expect(board(team)).toEqual(['T1 done', 'T2 done', 'T3 done']);
  expect(team.state.tasks[2]).toMatchObject({ owner: 'Worker_3', result: 'Cider', usage: { output: 10 } });
});

test('a failure blocks all that comes after it and wakes the leader', async () => {
  const { team, model } = await startTeam({
    script: { leader: thenNotes(chain), Worker_1: [{ status: 400, error: 'No such model.' }] },
  });
  await team.reaches('idle');
  expect(board(team)).toEqual(['T1 failed', 'T2 blocked', 'T3 blocked']);
  expect(model.requestsOf('leader').at(-1).text).toMatch(/No such model.*Not started: it comes after T1/s);
  expect(team.all('round.started').filter(({ agent }) => /Worker_[23]/.test(agent))).toEqual([]);
});

test('results that were awaited together still come together after a question has ended the wait', async () => {
  const [first, second] = [gate(), gate()];
  const { team, model } = await startTeam({
    script: {
      leader: [
        [assign('First', { wait: true }), assign('Second', { wait: true })],
        call('answer', { to: 'Worker_1', text: 'Red.' }),
        'Waiting.',
        'Done.',
      ],
      Worker_1: [call('ask', { to: 'leader', question: 'Which?' }), { text: 'Apples', until: first }],
      Worker_2: [{ text: 'Pears', until: second }],
    },
  });
  await team.event('round.finished', { text: 'Waiting.' });
  first.open();
  expect(await team.event('message.queued', { kind: 'result' })).toMatchObject({ text: 'Apples', urgency: 'quiet' });
  second.open();
  await team.reaches('idle');
  expect(model.requestsOf('leader')[3].last).toMatch(/Apples.*Pears/s);
});

test('a chain survives a kill', async () => {
  const { muster, team, model } = await startTeam({
    script: { leader: thenNotes(chain), Worker_1: ['Apples'], Worker_2: [hang('Hm'), 'Pears'], Worker_3: ['Cider'] },
  });
  await team.streams('Hm');
  await muster.restart();
  await team.reaches('idle');
  expect(model.requestsOf('Worker_3')[0].text).toMatch(/Apples.*Pears/s);
  expect(board(team)).toEqual(['T1 done', 'T2 done', 'T3 done']);
});

test('after must name an earlier task', async () => {
  const { team, model } = await startTeam({ script: { leader: thenNotes(assign('Second', { after: ['T7'] })) } });
  await team.reaches('idle');
  expect(model.requestsOf('leader')[1].last).toContain('You have assigned no task "T7"');
  expect(team.state.agents).toHaveLength(1);
});

test('a check sends its output back until it passes, and only then does the next task start', async () => {
  const { team, model } = await startTeam({
    create: unrestricted,
    script: {
      leader: thenNotes([assign('Make it', { check: 'cat made.txt' }), assign('Use it', { after: ['T1'] })]),
      Worker_1: ['Made, honestly', call('write_file', { path: 'made.txt', content: 'x' }), 'Really made'],
      Worker_2: ['Used'],
    },
  });
  await team.reaches('idle');
  expect(team.all('check.finished').map(({ pass }) => pass)).toEqual([false, true]);
  expect(model.requestsOf('Worker_1')[1].last).toContain('made.txt: No such file');
  expect(model.requestsOf('Worker_2')[0].text).toContain('Really made');
  expect(board(team)).toEqual(['T1 done', 'T2 done']);
});

test('a task fails when its check still fails after three returns', async () => {
  const { team, model } = await startTeam({
    create: unrestricted,
    script: { leader: thenNotes(assign('Make it', { check: 'echo broken; false' })), Worker_1: () => 'Made' },
  });
  await team.reaches('idle');
  expect(model.requestsOf('Worker_1')).toHaveLength(4);
  expect(board(team)).toEqual(['T1 failed']);
  expect(model.requestsOf('leader').at(-1).text).toMatch(/sent back 3 times.*broken/s);
});

test.each([
  [true, 'T1 done'],
  [false, 'T1 failed'],
])('in mode ask a check waits for approval, and is asked for once (allow: %s)', async (allow, outcome) => {
  const { muster, team } = await startTeam({
    create: { permissions: 'ask' },
    script: { leader: thenNotes(assign('Make it', { check: 'touch checked' })), Worker_1: ['Made'] },
  });
  const { approval, target } = await team.event('approval.requested');
  const hasRun = () => existsSync(join(muster.workspace, 'checked'));
  expect([target, hasRun()]).toEqual(['touch checked', false]);
  await team.decide({ approval, allow });
  await team.reaches('idle');
  expect([board(team), hasRun()]).toEqual([[outcome], allow]);
  expect(team.all('approval.requested')).toHaveLength(1);
});

test('a full board keeps the old task that a new one comes after', () => {
  const state = emptyState();
  const queue = (mail) => {
    const event = { type: 'message.queued', message: `M${state.seq}`, text: '', urgency: 'wake', ...mail };
    applyEvent(state, { seq: state.seq + 1, at: 0, event });
    return event.message;
  };
  const give = (task, after) => queue({ from: 'leader', to: 'Worker_1', kind: 'task', task, after });
  for (const task of times(2000, (index) => `T${index + 1}`))
    queue({ from: 'Worker_1', to: 'leader', kind: 'result', task, replyTo: give(task) });
  give('T2001', ['T1']);
  expect(board({ state }).slice(0, 2)).toEqual(['T1 done', 'T3 done']);
});
