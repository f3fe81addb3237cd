import { expect, test, vi } from 'vitest';
import { assign, call, gate, hang } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';

async function startApi(options) {
  const muster = await startMuster(options);
  async function post(query, fields, signal) {
    const response = await muster.api(`/conversations${query}`, {
      method: 'POST',
      body: JSON.stringify(fields),
      signal,
    });
    return { status: response.status, ...(await response.json()) };
  }
  const listed = async () => (await (await muster.api('/conversations')).json()).conversations;
  return { muster, post, listed };
}

test('one request starts a job, and with wait gives the answer of the whole team', async () => {
  const { muster, post } = await startApi({
    script: {
      leader: ({ text, step }) => (step === 0 ? assign('Count') : text.includes('Seven') ? 'It is 7.' : 'Wait.'),
      '*': ['Seven.'],
    },
  });
  const answer = await post('?wait=true', { text: 'How many?', data: '/goal Other', permissions: 'readonly' });
  expect(answer).toEqual({ status: 201, conversation: expect.any(String), state: 'idle', text: 'It is 7.' });
  const team = await muster.watch(answer.conversation);
  expect(team.state).toMatchObject({ permissions: 'readonly', title: 'How many?' });
  expect(team.all('message.queued', { from: 'outside' })).toMatchObject([{ text: '/goal Other' }]);
  expect(team.state.goal).toBeUndefined();

  expect(await post('', { text: 'Again' })).toEqual({ status: 201, conversation: expect.any(String) });
});

test('the wait ends at an approval and at a pause, and says why', async () => {
  const write = call('write_file', { path: 'a.txt', content: 'a' });
  const { post } = await startApi({ script: { leader: () => ['Writing.', write] } });
  expect(await post('?wait=true', { text: 'Go', permissions: 'ask' })).toMatchObject({
    state: 'needs_user',
    text: 'Writing.',
    reason: 'leader waits for an approval: write_file a.txt',
  });
  expect(await post('?wait=true', { text: 'Go' })).toMatchObject({
    state: 'paused',
    reason: expect.stringContaining('the same call'),
  });
});

test('the team goes on when the caller leaves, and a deletion ends the wait', async () => {
  const later = gate();
  const { muster, post, listed } = await startApi({ script: { leader: [{ text: 'Done.', until: later }, hang()] } });
  const caller = new AbortController();
  const left = post('?wait=true', { text: 'Go' }, caller.signal).catch(({ name }) => name);
  await vi.waitUntil(() => muster.model.requests[0], 10_000);
  caller.abort();
  expect(await left).toBe('AbortError');
  later.open();
  await expect.poll(listed).toMatchObject([{ state: 'idle' }]);

  const waiting = post('?wait=true', { text: 'Hang' });
  await vi.waitUntil(() => muster.model.requests[1], 10_000);
  const { id } = (await listed()).find(({ title }) => title === 'Hang');
  await muster.connect().request('delete', { conversation: id });
  expect(await waiting).toMatchObject({ status: 404 });
});

test('a bad request names its fault, and leaves no conversation', async () => {
  const { post, listed } = await startApi({ script: {} });
  for (const [query, fields, status, words] of [
    ['', { text: ' ' }, 400, 'text'],
    ['', { text: 'Go', permission: 'readonly' }, 400, 'permission'],
    ['?wait=yes', { text: 'Go' }, 400, 'wait'],
    ['', { text: 'Go', role: 'nobody' }, 404, 'nobody'],
    ['', { text: '/workflow nothing' }, 404, 'nothing'],
  ])
    expect(await post(query, fields)).toMatchObject({ status, error: { message: expect.stringContaining(words) } });
  expect(await listed()).toEqual([]);
});
