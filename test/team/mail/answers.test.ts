import { expect, test } from 'vitest';
import { assign, call, hang, thenNotes } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';

const ask = (question, to = 'user') => call('ask', { to, question });
const DELETE = 'Delete the database?';
const README = 'Write a README?';
const resultsIn = ({ body }) => body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);

async function startAsking(...questions) {
  const started = await startTeam({ script: { leader: thenNotes(questions.map((question) => ask(question))) } });
  await started.team.until(() => started.team.state.requests.length === questions.length);
  return { ...started, ids: started.team.state.requests.map(({ message }) => message) };
}

test('each answer reaches the question that it names, in any order', async () => {
  const { team, model, ids } = await startAsking(DELETE, README);
  await team.send('Yes', { answers: ids[1] });
  await team.send('Never', { answers: ids[0] });
  await team.reaches('idle');
  expect(resultsIn(model.requests.at(-1))).toEqual([expect.stringContaining('Never'), expect.stringContaining('Yes')]);
});

test('a message that could answer either of two questions is refused, and so is an answer that does not fit', async () => {
  const { team, ids } = await startAsking(DELETE, README);
  await expect(team.send('Yes')).rejects.toMatchObject({ code: 'conflict', message: expect.stringContaining(ids[1]) });
  await expect(team.send('Yes', { answers: ids[0], when: 'after' })).rejects.toThrow('cannot be queued');
  await expect(team.send('Yes', { answers: ids[0], to: 'all' })).rejects.toThrow('is from leader');
  await team.send('No', { answers: ids[0] });
  await expect(team.send('Yes', { answers: ids[0] })).rejects.toMatchObject({ code: 'not_found' });

  await team.send('Yes');
  await team.reaches('idle');
  expect(team.all('message.queued', { kind: 'answer' })).toMatchObject([
    { text: 'No', replyTo: ids[0] },
    { text: 'Yes', replyTo: ids[1] },
  ]);
});

test.for([
  ['a queued message', 'Also add tests', { when: 'after' }],
  ['a message to all', 'Also add tests', { to: 'all' }],
  ['a message that says that it is no answer', 'Also add tests', { answers: null }],
  ['a command', '/goal Also add tests', {}],
])('%s leaves an open question open', async ([, text, fields]) => {
  const { team, model, ids } = await startAsking(DELETE);
  await team.send(text, fields);
  await team.send('/goal');
  await team.send('No', { answers: ids[0] });
  await team.reaches('idle');
  expect(team.all('message.queued', { replyTo: ids[0] })).toMatchObject([{ text: 'No' }]);
  expect(model.requestsOf('leader').at(-1).text).toMatch(/kind="user">\n.*Also add tests/);
});

test("an agent's answer to one of two questions names it, or is not sent", async () => {
  const answer = (text, id) => call('answer', { to: 'Worker_1', text, id });
  const idOf = (question, { text }) => new RegExp(`id="(\\w+)"[^>]*>\\n${question.slice(0, -1)}`).exec(text)?.[1];
  const { team, model } = await startTeam({
    script: {
      leader: thenNotes(assign('Tidy up'), 'Waiting.', answer('Yes'), (request) => [
        answer('Yes', idOf(README, request)),
        answer('Never', idOf(DELETE, request)),
      ]),
      Worker_1: [
        async () => {
          await team.event('round.finished', { text: 'Waiting.' });
          return [ask(DELETE, 'leader'), ask(README, 'leader')];
        },
        'Done.',
      ],
    },
  });
  await team.event('message.queued', { kind: 'result' });
  expect(resultsIn(model.requestsOf('Worker_1')[1])).toEqual([
    expect.stringContaining('Never'),
    expect.stringContaining('Yes'),
  ]);
  expect(model.requestsOf('leader')[3].last).toContain('Set id to the question');
});

test('words beside an approval reach the agent when the call is allowed, and the call still runs', async () => {
  const { team, model } = await startTeam({
    create: { permissions: 'ask' },
    script: { leader: thenNotes(call('write_file', { path: 'a.txt', content: 'A' })) },
  });
  const { approval } = await team.event('approval.requested');
  await team.decide({ approval, allow: true, comment: 'Keep the next one short' });
  await team.reaches('idle');
  expect(team.all('tool.finished')).toMatchObject([{ outcome: 'ok' }]);
  expect(model.requests.at(-1).last).toContain('from="user" kind="user">\nKeep the next one short');
});

test.for([
  ['stopped', false],
  ['dismissed', true],
])('a message queued for a member who is then %s comes back with the reason', async ([, dismiss]) => {
  const { team } = await startTeam({ script: { leader: thenNotes(assign('Work')), Worker_1: [hang('Working')] } });
  await team.streams('Working');
  const { message } = await team.send('Then add tests', { to: 'Worker_1', when: 'after' });
  await team.stop({ agent: 'Worker_1', dismiss });
  await team.reaches('idle');
  expect(team.all('message.withdrawn')).toMatchObject([{ message }]);
  expect(team.all('message.queued', { to: 'user' })).toMatchObject([
    { text: expect.stringMatching(/Worker_1 was (stopped|dismissed) before it read your message: "Then add tests"/) },
  ]);
});

test('a leader that stops a member is told what the user had queued for it', async () => {
  const { team, model } = await startTeam({
    script: {
      leader: thenNotes(assign('Work'), 'Waiting.', call('stop_member', { member: 'Worker_1', dismiss: true })),
      Worker_1: [hang('Working')],
    },
  });
  await team.streams('Working');
  await team.event('round.finished', { text: 'Waiting.' });
  await team.send('Then add tests', { to: 'Worker_1', when: 'after' });
  await team.send('Get rid of the worker');
  await team.reaches('idle');
  expect(model.requestsOf('leader')[3].last).toContain('It had yet to read this from the user: "Then add tests"');
});
