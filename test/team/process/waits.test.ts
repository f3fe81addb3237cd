import { expect, test } from 'vitest';
import { assign, call, gate, hang } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';

const wait = { wait: true };
const broken = { status: 400, error: 'No such model.' };

test.each([
  ['one of the awaited tasks', [assign('First', wait), assign('Second', wait)]],
  ['a task that is not awaited', [assign('First'), assign('Second', wait)]],
])('the failure of %s ends a wait, and the other result comes as mail', async (_, assignments) => {
  const rest = gate();
  const { team, model } = await startTeam({
    script: {
      leader: [assignments, 'One has failed.', 'Done.'],
      Worker_1: [broken],
      Worker_2: [{ text: 'Pears', until: rest }],
    },
  });
  await team.event('round.finished', { text: 'One has failed.' });
  const { last } = model.requestsOf('leader')[1];
  expect(last).toContain('No such model.');
  expect(last).toContain('Worker_1 did not finish T1. The result of T2 from Worker_2 will arrive later as mail.');
  rest.open();
  await team.reaches('idle');
  expect(model.requestsOf('leader')[2].last).toContain('Pears');
});

test('a leader that stops one member and waits for another is not woken by its own stop', async () => {
  const { team, model } = await startTeam({
    script: {
      leader: [assign('First'), [call('stop_member', { member: 'Worker_1' }), assign('Second', wait)], 'Done.'],
      Worker_1: [hang()],
      Worker_2: ['Pears'],
    },
  });
  await team.reaches('idle');
  expect(model.requestsOf('leader')[2].last).toMatch(/Pears.*Stopped by leader/s);
});

test('the same answer to one question after another is no repeat', async () => {
  const { team } = await startTeam({
    script: {
      leader: ({ last, step }) => {
        if (step === 0) return assign('Ask away');
        return last.includes('kind="question"') ? call('answer', { to: 'Worker_1', text: 'Yes.' }) : 'Noted.';
      },
      Worker_1: ({ step }) => (step < 6 ? call('ask', { to: 'leader', question: `May I do ${step}?` }) : 'All done.'),
    },
  });
  await team.until(() => ['idle', 'paused'].includes(team.state.state) && team.state.tasks.length > 0);
  expect(team.state).toMatchObject({ state: 'idle', tasks: [{ result: 'All done.' }] });
  expect(team.all('round.started').filter(({ warning }) => warning)).toEqual([]);
});
