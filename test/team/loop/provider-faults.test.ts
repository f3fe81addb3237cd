import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { assign, call, hang, startModel, thenNotes } from '../../support/model.ts';
import { startTeam } from '../../support/muster.ts';

const write = call('write_file', { path: 'a.txt', content: 'x' });

test('a provider error pauses with its cause in plain words, and the conversation continues', async () => {
  const { team, model } = await startTeam({
    script: { leader: [{ status: 401, error: 'Incorrect API key' }, 'Back.'] },
  });
  expect((await team.reaches('paused')).reason).toContain('Incorrect API key');
  await team.send('Try again');
  await team.reaches('idle');
  expect(model.requests[1].text).toMatch(/Go.*Try again/s);
});

test('with no model, the pause says how to connect one, and the same conversation goes on once it is', async () => {
  const model = await startModel({ leader: ['Connected.'] });
  const { muster, team } = await startTeam({});
  expect((await team.reaches('paused')).reason).toContain('No model is connected');
  await muster.api('/models/entry', {
    method: 'PUT',
    body: JSON.stringify({ name: 'scripted', entry: { baseUrl: model.url, model: 'scripted' } }),
  });
  await team.resume();
  await team.event('round.finished', { text: 'Connected.' });
});

test('a retry is shown, honours Retry-After, and repeats no text', async () => {
  const { team, model } = await startTeam({
    script: {
      leader: [
        { status: 429, error: 'Slow down', headers: { 'retry-after': '2' } },
        { text: 'The ans', finish: null },
        'The answer.',
      ],
    },
  });
  await team.reaches('idle');
  const [limited, , retried] = team.frames.filter(({ event }) => event?.type.startsWith('round.')).slice(1);
  expect(limited.event).toMatchObject({
    discarded: true,
    error: expect.stringContaining('Slow down'),
    usage: { input: 0 },
  });
  expect(limited.event.retryAt - limited.at).toBeGreaterThan(1900);
  expect(retried.at).toBeGreaterThanOrEqual(limited.event.retryAt);
  expect(team.all('round.finished').map(({ round, discarded }) => [round, discarded])).toEqual([
    [1, true],
    [2, true],
    [3, undefined],
  ]);
  expect(new Set(model.requests.map(({ raw }) => raw)).size).toBe(1);
});

test('a user’s message does not wait for a backoff', async () => {
  const { team } = await startTeam({
    script: { leader: [{ status: 429, headers: { 'retry-after': '200' } }, 'Now.'] },
  });
  await team.event('round.finished', { discarded: true });
  await team.send('Hello?');
  await team.event('round.finished', { text: 'Now.' });
});

test('a member whose provider keeps failing reports to its assigner, and can be given the rest', async () => {
  const down = { status: 500, error: 'Out of order' };
  const { team, model } = await startTeam({
    settings: { limits: { attempts: 2 } },
    script: {
      leader: thenNotes(assign('Dig', { wait: true }), call('assign', { to: 'Worker_1', task: 'Again', wait: true })),
      Worker_1: [['Half dug.', call('list_files', { pattern: '*' })], down, down, 'Dug.'],
    },
  });
  await team.reaches('idle');
  expect(team.all('agent.state', { state: 'failed' })).toHaveLength(1);
  expect(model.requestsOf('leader')[1].last).toMatch(/kind="failure".*Out of order.*2 attempts.*Half dug/s);
  expect(model.requestsOf('Worker_1')[3].text).toContain('Half dug.');
});

test.for([
  ['closes with no finish_reason', ['Partial', write, { finish: null }]],
  ['stalls after the headers', hang()],
  ['stalls in mid-reply', [write, hang('Partial')]],
  ['ends with length inside a call', [write, call('write_file', '{"path": "b'), { finish: 'length' }]],
  ['ends with length inside text', ['Partial', { finish: 'length' }]],
])('scenario 16: a stream that %s is no reply, and none of its calls runs', async ([, cutOff]) => {
  const { muster, team } = await startTeam({
    env: { MUSTER_SILENCE_TIMEOUT: '1' },
    script: { leader: thenNotes(assign('Dig')), Worker_1: [cutOff, 'Whole.'] },
  });
  await team.reaches('idle');
  expect(team.all('message.queued', { kind: 'result' }).map(({ text }) => text)).toEqual(['Whole.']);
  expect(team.all('round.finished', { agent: 'Worker_1' })[0].error).toBeTruthy();
  expect(readdirSync(muster.workspace)).toEqual([]);
});
