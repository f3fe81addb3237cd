import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { startMuster, startTeam } from '../../support/muster.ts';
import { startReceiver } from './support.ts';

test('a request that a watcher leaves unanswered is posted after all', { timeout: 120_000 }, async () => {
  const receiver = await startReceiver();
  const write = (path) => call('write_file', { path, content: 'News' });
  const { team } = await startTeam({
    settings: { notify: [{ url: receiver.url }] },
    create: { permissions: 'ask' },
    script: { leader: [write('a.txt'), call('ask', { to: 'user', question: 'And now?' })] },
  });
  await team.decide({ approval: (await team.event('approval.requested')).approval, allow: true });
  expect(JSON.parse((await receiver.post(1)).body)).toMatchObject({ reason: 'leader has a question.' });
});

test('a receiver that hangs is given up', async () => {
  const receiver = await startReceiver(() => {});
  const muster = await startMuster({ settings: { notify: [{ url: receiver.url }] } });
  const { results } = await (await muster.api('/settings/notify/test', { method: 'POST' })).json();
  expect(results).toEqual([{ problem: `${new URL(receiver.url).host} did not answer within 10 seconds.` }]);
});
