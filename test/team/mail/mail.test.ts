import { describe, expect, test } from 'vitest';
import { assign, call, gate, hang, thenNotes, times } from '../../support/model.ts';
import { roleFile, startTeam } from '../../support/muster.ts';

const ask = (to, question) => call('ask', { to, question });
const results = (team) =>
  team.all('message.queued', { kind: 'result' }).map(({ from, to, text }) => `${from} to ${to}: ${text}`);

test('scenario 1: a misspelt name, a note to an agent going idle and a failing provider lose nothing', async () => {
  const lastWords = gate();
  const down = { status: 503, headers: { 'retry-after-ms': '1' } };
  const { team, model } = await startTeam({
    script: {
      leader: [
        [assign('Write', { wait: true }), assign('Listen', { wait: true })],
        down,
        down,
        down,
        call('assign', { to: 'Worker_2', task: 'More', wait: true }),
        'Done.',
      ],
      Worker_1: [
        async () => {
          await team.streams('Signing off');
          return [
            call('tell', { to: 'Wroker_2', text: 'Lost?' }),
            call('tell', { to: 'Worker_1', text: 'Me?' }),
            call('tell', { to: 'Worker_2', text: 'Late note' }),
          ];
        },
        () => {
          lastWords.open();
          return 'Plain result.';
        },
      ],
      Worker_2: [{ text: 'Signing off', until: lastWords }, 'Read it.'],
    },
  });
  await team.reaches('idle');
  expect(model.requestsOf('Worker_1')[1].last).toMatch(
    /"Wroker_2" is not on the team. The team is: leader, Worker_1, Worker_2.*Worker_1 is you/s,
  );
  expect(model.requestsOf('Worker_2')[1].text.match(/Late note|More/g)).toEqual(['Late note', 'More']);
  expect(
    model
      .requestsOf('leader')
      .at(-1)
      .text.match(/Plain result\./g),
  ).toHaveLength(1);
  const ids = (type) =>
    team
      .all(type)
      .map(({ message }) => message)
      .sort();
  expect(ids('message.delivered')).toEqual(ids('message.queued'));
});

describe('scenario 7', () => {
  test('a ring of questions ends without a timeout', async () => {
    const ring = gate();
    const { team, model } = await startTeam({
      script: {
        leader: thenNotes(
          [assign('A', { wait: true }), assign('B', { wait: true })],
          ask('Worker_1', 'What is x?'),
          call('answer', { to: 'Worker_2', text: 'z is 3' }),
        ),
        Worker_1: ['Ready.', ask('Worker_2', 'What is y?'), 'x is 5'],
        Worker_2: ['Ready.', [{ until: ring }, ask('leader', 'What is z?')], 'y is 4'],
      },
    });
    await team.event('message.queued', { text: 'What is y?' });
    await team.event('agent.state', { agent: 'Worker_1', state: 'waiting' });
    expect(team.state.requests.map(({ from, to }) => `${from} on ${to}`)).toEqual([
      'leader on Worker_1',
      'Worker_1 on Worker_2',
    ]);
    ring.open();
    await team.reaches('idle');
    expect(model.requestsOf('leader')[2].last).toMatch(/wait ended early.*What is z\?/s);
    expect(model.requestsOf('Worker_1')[2].last).toContain('y is 4');
    expect(model.requestsOf('leader').at(-1).last).toContain('x is 5');
  });

  test('five members that ask a queued sixth give up their places to it', async () => {
    const { team } = await startTeam({
      script: {
        leader: thenNotes(times(6, () => assign('Work'))),
        Worker_6: ({ last }) => (last.includes('kind="question"') ? 'Forty-two.' : 'My own result.'),
        '*': [ask('Worker_6', 'The number?'), ({ last }) => (last.includes('Forty-two.') ? 'Got it.' : 'No answer.')],
      },
    });
    await team.reaches('idle');
    expect(team.all('agent.state', { agent: 'Worker_6' })[0].state).toBe('queued');
    expect(results(team).filter((result) => result.endsWith('Got it.'))).toHaveLength(5);
    expect(results(team)).toContain('Worker_6 to leader: My own result.');
  });

  test('a leader that ignores a question and waits on its asker is freed to answer', async () => {
    const { team, model } = await startTeam({
      script: {
        leader: thenNotes(
          assign('A', { wait: true }),
          call('assign', { to: 'Worker_1', task: 'B', wait: true }),
          'That one.',
        ),
        Worker_1: ({ step, text }) =>
          step === 0 ? ask('leader', 'Which?') : text.includes('That one.') ? 'Both done.' : 'Waiting.',
      },
    });
    await team.reaches('idle');
    expect(model.requestsOf('leader')[2].last).toContain('cannot finish until you answer');
    expect(results(team)).toEqual(times(2, () => 'Worker_1 to leader: Both done.'));
  });
});

describe('scenario 17', () => {
  test('a reply to the user or to a question is not a result', async () => {
    const next = gate();
    const { team, model } = await startTeam({
      script: {
        leader: thenNotes(assign('Dig'), async () => {
          await team.streams('Back to it');
          return ask('Worker_1', 'How deep?');
        }),
        Worker_1: [
          hang('Digging'),
          'I am halfway.',
          [{ text: 'Back to it', until: next }, call('list_files', { pattern: '*' })],
          'One metre.',
          'The hole is dug.',
        ],
      },
    });
    await team.streams('Digging');
    await team.send('How is it going?', { to: 'Worker_1' });
    await team.event('message.queued', { kind: 'question' });
    next.open();
    await team.reaches('idle');
    expect(team.all('message.queued', { kind: 'answer' })).toMatchObject([
      { to: 'user', text: 'I am halfway.' },
      { to: 'leader', text: 'One metre.' },
    ]);
    expect(results(team)).toEqual(['Worker_1 to leader: The hole is dug.']);
    expect(model.requestsOf('Worker_1')[2].last).toContain('your task is still open');
    expect(model.requestsOf('leader').at(-1).text).toMatch(/I am halfway.*The hole is dug/s);
  });

  test('a member that waits for its delegate has given no result', async () => {
    const finish = gate();
    const { team } = await startTeam({
      roles: { 'foreman.md': roleFile('Foreman', 'delegates: [worker]') },
      script: {
        leader: thenNotes(call('assign', { to: 'foreman', task: 'Get it dug' })),
        Foreman_1: [
          [call('assign', { to: 'generalist', task: 'Not yours' }), assign('Dig')],
          'Waiting for my delegate.',
          'It is dug.',
        ],
        Worker_1: [{ text: 'Dug.', until: finish }],
      },
    });
    await team.event('agent.state', { agent: 'Foreman_1', state: 'waiting' });
    expect(results(team)).toEqual([]);
    finish.open();
    await team.reaches('idle');
    expect(results(team)).toEqual(['Worker_1 to Foreman_1: Dug.', 'Foreman_1 to leader: It is dug.']);
  });
});

test('a question to the user waits for a send to the asker', async () => {
  const { team, model } = await startTeam({
    script: {
      leader: thenNotes(assign('Paint')),
      Worker_1: [[ask('User', 'Which colour?'), call('list_files', { pattern: '*' })], 'Painted.'],
    },
  });
  expect((await team.reaches('needs_user')).reason).toBe('Worker_1 has a question.');
  await team.send('Green', { to: 'Worker_1' });
  await team.reaches('idle');
  expect(model.requestsOf('Worker_1')[1].last).toContain('<muster-mail from="user" kind="answer">\nGreen');
  expect(team.all('tool.finished', { agent: 'Worker_1' }).map(({ outcome }) => outcome)).toEqual(['ok', 'ok']);
  expect(results(team)).toEqual(['Worker_1 to leader: Painted.']);
});

test('a question closes when the one asked is stopped, and stops blocking after its time', async () => {
  const { team, model } = await startTeam({
    settings: { limits: { askSeconds: 1 } },
    script: { leader: thenNotes([assign('Think'), ask('Worker_1', 'Well?')]), Worker_1: [hang('Hmm')] },
  });
  await team.event('round.finished', { text: 'Noted.' });
  expect(model.requestsOf('leader')[1].last).toContain('No answer came in 1 seconds');
  await team.stop({ agent: 'Worker_1' });
  await team.reaches('idle');
  expect(model.requestsOf('leader')[2].last).toContain('Worker_1 will not answer your question');
});

test('a busy member takes a second task only after the first, so each result is its own', async () => {
  const { team, model } = await startTeam({
    script: {
      leader: thenNotes([assign('First', { max_turns: 2 }), call('assign', { to: 'Worker_1', task: 'Second' })]),
      Worker_1: [call('list_files', { pattern: '*' }), 'One done.', 'Two done.'],
    },
  });
  await team.reaches('idle');
  expect(model.requestsOf('leader')[1].last).toContain('It starts after T1');
  expect(model.requestsOf('Worker_1')[1].text).not.toContain('Second');
  expect(team.all('message.queued', { kind: 'result' })).toMatchObject([
    { task: 'T1', text: 'One done.' },
    { task: 'T2', text: 'Two done.' },
  ]);
});

test('a member that used all its turns on a task can still be asked about it', async () => {
  const { team } = await startTeam({
    roles: { 'brief.md': roleFile('Brief', 'max_turns: 1') },
    script: {
      leader: thenNotes(call('assign', { to: 'brief', task: 'Say', wait: true }), ask('Brief_1', 'Why?')),
      Brief_1: ['Said.', 'Because.'],
    },
  });
  await team.event('message.queued', { kind: 'answer', text: 'Because.' });
});

test('a user who restarts a stopped delegate reopens the tasks above it, so its result reaches the leader', async () => {
  const { team } = await startTeam({
    roles: { 'foreman.md': roleFile('Foreman', 'delegates: [worker]') },
    script: {
      leader: thenNotes(call('assign', { to: 'foreman', task: 'Get it dug' })),
      Foreman_1: [assign('Dig', { wait: true }), 'It is dug.'],
      Worker_1: [hang('Digging'), 'Going on.', 'Dug.'],
    },
  });
  await team.streams('Digging');
  await team.stop({ agent: 'Foreman_1' });
  await team.reaches('idle');
  await team.send('Carry on', { to: 'Worker_1' });
  await team.event('message.queued', { kind: 'result', to: 'leader', text: 'It is dug.' });
});

test('a leader that waits on a task which comes after its asker’s is freed to answer', async () => {
  const { team, model } = await startTeam({
    script: {
      leader: thenNotes(assign('A', { wait: true }), assign('B', { after: ['T1'], wait: true }), 'That one.'),
      Worker_1: [ask('leader', 'Which?'), 'A is done.'],
      Worker_2: ['B is done.'],
    },
  });
  await team.reaches('idle');
  expect(model.requestsOf('leader')[2].last).toContain('cannot finish until you answer');
  expect(results(team)).toHaveLength(2);
});
