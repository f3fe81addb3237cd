import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assign, call, hang, thenNotes } from '../../support/model.ts';
import { roleFile, startTeam } from '../../support/muster.ts';

const create = { permissions: 'unrestricted' };
const recheck = (check, more) => call('tell', { to: 'Worker_1', text: 'I had it wrong.', check, ...more });
const runs = (team) => team.all('check.finished').map(({ command, pass }) => [command, pass]);

test('a member reads its check with its task, and its assigner may put a wrong one right', async () => {
  const { team, model } = await startTeam({
    create,
    script: {
      leader: thenNotes(assign('Work', { check: 'exit 3' }), 'Waiting.', [
        recheck('exit 0'),
        call('answer', { to: 'Worker_1', text: 'Changed.' }),
      ]),
      Worker_1: ['Done.', call('ask', { to: 'leader', question: 'It cannot pass.' }), 'Done again.'],
    },
  });
  await team.reaches('idle');
  const [first, , last] = model.requestsOf('Worker_1');
  expect(first.last).toContain('Your result is accepted only if this command then passes: exit 3');
  expect(last.last).toContain('The check of T1 is now: exit 0');
  expect(runs(team)).toEqual([
    ['exit 3', false],
    ['exit 0', true],
  ]);
  expect(model.requests.at(-1).last).toContain("The task's check passed: exit 0");
});

test('a check that is replaced while it waits for approval is withdrawn, and the new one is asked for', async () => {
  const { team } = await startTeam({
    create: { permissions: 'ask' },
    script: {
      leader: thenNotes(assign('Work', { check: 'exit 3' }), () =>
        team.event('approval.requested').then(() => recheck('exit 0')),
      ),
      Worker_1: ['Done.'],
    },
  });
  const { approval } = await team.event('approval.requested', { target: 'exit 0' });
  await team.decide({ approval, allow: true });
  await team.reaches('idle');
  expect(runs(team)).toEqual([['exit 0', true]]);
  expect(team.state.approvals).toEqual([]);
});

test.each([
  ['runs', 'unrestricted', (team) => expect.poll(() => existsSync(join(team.state.workspace, 'begun'))).toBe(true)],
  ['waits for approval', 'ask', (team) => team.reaches('needs_user')],
])('an urgent message is read while the check %s, and the task stays open for it', async (_, permissions, begun) => {
  const { team, model } = await startTeam({
    create: { permissions },
    script: {
      leader: thenNotes(assign('Work', { check: 'touch begun; sleep 600' })),
      Worker_1: ['Done in red.', hang('Blue, then')],
    },
  });
  await begun(team);
  await team.send('Make it blue', { to: 'Worker_1' });
  await team.streams('Blue, then');
  expect(model.requestsOf('Worker_1')[1].last).toMatch(/Make it blue.*Your result was not passed on/s);
  expect([runs(team), team.state.approvals, team.state.tasks[0].state]).toEqual([[], [], 'working']);
});

test("a dropped check is told with the result, outlasts a restart, and leaves the role's schema in force", async () => {
  const { muster, team, model } = await startTeam({
    create,
    roles: { 'worker.md': roleFile('Worker', 'output: {type: object}') },
    script: {
      leader: thenNotes([assign('Work', { check: 'exit 3' }), recheck(''), recheck('none')]),
      Worker_1: [hang('Working'), 'Not JSON.', '{}'],
    },
  });
  await team.streams('Working');
  await team.event('round.finished', { text: 'Noted.' });
  await muster.kill();
  await muster.start();
  await team.reaches('idle');
  expect([team.all('check.changed').length, runs(team), team.all('result.returned').length]).toEqual([1, [], 1]);
  expect(model.requests.at(-1).last).toMatch(/\{\}.*The task's check was dropped by its assigner: exit 3/s);
});

test('nobody but its assigner changes a check, and a failure says how the check stood', async () => {
  const { team, model } = await startTeam({
    create,
    roles: { 'middle.md': roleFile('Middle', 'delegates: worker') },
    script: {
      leader: thenNotes(call('assign', { to: 'middle', task: 'Lead' }), () =>
        team
          .streams('Stuck')
          .then(() => [recheck('none'), call('team_status'), call('stop_member', { member: 'Middle_1' })]),
      ),
      Middle_1: [assign('Work', { check: 'exit 3', wait: true })],
      Worker_1: ['Done.', call('tell', { to: 'Middle_1', text: 'Drop it.', check: 'none', task: 'T2' }), hang('Stuck')],
    },
  });
  await team.reaches('idle');
  const stood = "The task's check failed once: exit 3";
  expect(team.all('check.changed')).toEqual([]);
  expect(model.requestsOf('leader')[2].last).toContain("only its assigner can change a task's check");
  expect(team.all('tool.finished', { tool: 'team_status' })[0].output).toContain(stood);
  expect(team.all('message.queued', { kind: 'failure', task: 'T2' })).toMatchObject([{ remarks: [stood] }]);
});
