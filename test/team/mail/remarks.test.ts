import { expect, test } from 'vitest';
import { assign, call, hang, thenNotes } from '../../support/model.ts';
import { roleFile, startTeam } from '../../support/muster.ts';
import { needs } from '../../support/programs.ts';

test('a redirect reaches every task that comes after the one that was redirected', async () => {
  const { team, model } = await startTeam({
    script: {
      leader: thenNotes([
        assign('Write parseDate'),
        assign('Test parseDate', { after: ['T1'] }),
        assign('Document parseDate', { after: ['T2'] }),
      ]),
      Worker_1: [hang('Writing'), 'Will do.', 'Written.'],
      '*': () => 'Done.',
    },
  });
  await team.streams('Writing');
  await team.send('Call it readDate instead', { to: 'Worker_1' });
  await team.event('message.queued', { kind: 'result', task: 'T3' });
  for (const member of ['Worker_2', 'Worker_3'])
    expect(model.requestsOf(member)[0].text).toMatch(
      /from="system"[^>]*>\n.*\nThe user to Worker_1: "Call it readDate instead"/,
    );
  expect(team.all('message.queued', { kind: 'result', task: 'T1' })).toMatchObject([{ text: 'Written.' }]);
  // People are shown the remarks, and have seen their own words already.
  expect(team.all('message.queued').flatMap(({ remarks = [] }) => remarks)).toEqual([]);
});

test("an isolated member's JSON result stays JSON, and its assigner hears of the merge and the check", async (context) => {
  needs(context, 'git');
  const { team, model } = await startTeam({
    create: { permissions: 'unrestricted' },
    roles: { 'worker.md': roleFile('Worker', 'output: {type: object}') },
    script: {
      leader: thenNotes(assign('Work', { isolated: true, check: 'test -f a.txt', wait: true })),
      Worker_1: ['{"ok":false}', call('write_file', { path: 'a.txt', content: 'A' }), '{"ok":true}'],
    },
  });
  await team.reaches('idle');
  expect(JSON.parse(team.all('message.queued', { kind: 'result' })[0].text)).toEqual({ ok: true });
  expect(model.requests.at(-1).last).toContain(
    "The task's check passed: test -f a.txt\nMerged into the project: a.txt.",
  );
  expect(team.state.tasks).toMatchObject([{ checks: { failed: 1, passed: true } }]);
});

test("an answer, a refusal's comment and the assigner's plain note reach the next task too", async () => {
  const { team, model } = await startTeam({
    create: { permissions: 'ask' },
    script: {
      leader: thenNotes([assign('Write add'), assign('Test add', { after: ['T1'] })], async () => {
        await team.event('message.queued', { kind: 'question' });
        return call('tell', { to: 'Worker_1', text: 'Take three numbers' });
      }),
      Worker_1: [
        call('ask', { to: 'user', question: 'Which name?' }),
        call('write_file', { path: 'add.js', content: '' }),
        'Written.',
      ],
      Worker_2: ['Tested.'],
    },
  });
  await team.event('message.queued', { kind: 'note' });
  await team.send('sumUp', { to: 'Worker_1' });
  await team.decide({
    approval: (await team.event('approval.requested')).approval,
    allow: false,
    comment: 'Use sum.js',
  });
  await team.event('message.queued', { kind: 'result', task: 'T2' });
  for (const words of ['who asked "Which name?": "sumUp"', 'refusing write_file: "Use sum.js"', 'Take three numbers'])
    expect(model.requestsOf('Worker_2')[0].text).toContain(words);
});
