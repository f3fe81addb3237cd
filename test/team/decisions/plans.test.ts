import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { assign, call, thenNotes } from '../../support/model.ts';
import { decide, outcomesOf, startWith } from '../../support/roles.ts';

const write = (path) => call('write_file', { path, content: 'Text' });
const submit = (plan) => call('submit_plan', { plan });
const verdict = (reason, pass, more) => call('verdict', { member: 'Worker_1', reason, pass, ...more });

test('a member changes nothing until the leader approves its plan, for that task alone', async () => {
  const leader = ({ step, last }) => {
    if (step === 0) return assign('Build');
    if (last.includes('Plan A\n')) return verdict('Too big.', false);
    if (last.includes('Plan B\n')) return verdict('Good.', true);
    return /kind="result"[^>]*>\s*Built/.test(last) ? assign('More', { to: 'Worker_1' }) : 'Noted.';
  };
  const { muster, team, model } = await startWith('execution: plan', {
    leader,
    Worker_1: [write('a'), submit('Plan A'), write('b'), submit('Plan B'), write('c'), 'Built.', write('d'), 'No.'],
  });
  await team.reaches('idle');
  expect(outcomesOf(team, 'write_file')).toEqual(['denied', 'denied', 'ok', 'denied']);
  expect(model.requestsOf('Worker_1')[2].last).toContain('Not approved. Too big.');
  expect(readdirSync(muster.workspace)).toEqual(['c']);
});

test('a leader in doubt leaves the plan to the user, and can no longer decide on it', async () => {
  const leader = ({ step, last }) => {
    if (step === 0) return assign('Build');
    if (last.includes('Drop the table')) return call('answer', { to: 'Worker_1', text: 'Yes.' });
    if (last.includes('use verdict')) return verdict('It loses data.', false, { needs_user: true });
    return last.includes('The user will decide') ? verdict('Why not.', true) : 'Noted.';
  };
  const { muster, team, model } = await startWith('execution: plan', {
    leader,
    Worker_1: [submit('Drop the table'), write('a'), 'Built.'],
  });
  await team.reaches('needs_user');
  await expect.poll(() => outcomesOf(team, 'verdict')).toEqual(['ok', 'error']);
  expect(model.requestsOf('Worker_1')).toHaveLength(1);
  expect(await decide(team, 0, true)).toMatchObject({
    verdictOn: 'plan',
    reason: 'It loses data.',
    arguments: expect.stringContaining('Drop the table'),
  });
  await team.reaches('idle');
  expect(readdirSync(muster.workspace)).toEqual(['a']);
});

test('alone, it is the user who approves, and a handoff is no way round', async () => {
  const leader = [
    submit('Plan A'),
    call('handoff', { to: 'generalist' }),
    write('a'),
    submit('Plan B'),
    write('b'),
    'Built.',
  ];
  const { muster, team, model } = await startWith('execution: plan\nhandoffs: generalist', { leader }, { solo: true });
  expect((await decide(team, 0, false, { comment: 'Too big.' })).arguments).toContain('Plan A');
  await decide(team, 1, true);
  await team.reaches('idle');
  expect(model.requests[1].last).toContain('Too big.');
  expect(outcomesOf(team, 'handoff')).toEqual(['error']);
  expect(readdirSync(muster.workspace)).toEqual(['b']);
});

test('the delegates of a member that still plans are read-only too', async () => {
  const { muster, team } = await startWith('execution: plan\ndelegates: generalist', {
    leader: thenNotes(assign('Build')),
    Worker_1: [assign('Write', { to: 'generalist', wait: true }), 'It could not.'],
    '*': [write('a'), 'Refused.'],
  });
  await team.reaches('idle');
  expect(outcomesOf(team, 'write_file')).toEqual(['denied']);
  expect(readdirSync(muster.workspace)).toEqual([]);
});
