import { expect, test, vi } from 'vitest';
import { call } from '../../support/model.ts';
import { API_KEY, startMuster, TOKEN } from '../../support/muster.ts';
import { startJob, startReceiver } from './support.ts';

const write = (path) => call('write_file', { path, content: 'News' });
const patch = (muster, body) => muster.api('/settings', { method: 'PATCH', body: JSON.stringify(body) });

test('an approval, a question and the end are each posted once, with nothing of what is asked', async () => {
  const receiver = await startReceiver();
  const run = call('run_command', { command: 'echo private-words' });
  const muster = await startMuster({
    settings: { notify: [{ url: receiver.url }] },
    args: ['--public-url', 'https://muster.example.com'],
    script: { leader: [run, call('ask', { to: 'user', question: 'Which private-words?' }), 'Done.'] },
  });
  // It prints the public address, and logs the one that it listens on.
  [muster.url] = await vi.waitUntil(() => muster.process.output.stderr.match(/http:..127[\d.:]+/));
  const { conversation } = await startJob(muster, { text: `Deploy with ${API_KEY} ${TOKEN}`, permissions: 'ask' });
  const about = {
    conversation,
    title: 'Deploy with [redacted secret] [redacted secret]',
    link: `https://muster.example.com/#/c/${conversation}`,
  };
  const told = async (number) => JSON.parse((await receiver.post(number)).body);
  const connection = muster.connect();
  const latest = async (type) =>
    (await connection.request('history', { conversation, before: 1000 })).entries.findLast(
      ({ event }) => event.type === type,
    ).event;
  const needing = (id, reason) => ({ ...about, state: 'needs_user', reason, link: `${about.link}/request/${id}` });

  const first = await told(1);
  const { approval } = await latest('approval.requested');
  expect(first).toEqual(needing(approval, 'leader waits for an approval.'));
  await connection.request('decide', { conversation, approval, allow: false });
  expect(await told(2)).toEqual(needing((await latest('message.queued')).message, 'leader has a question.'));
  await connection.request('send', { conversation, text: 'Those' });
  expect(await told(3)).toEqual({ ...about, state: 'idle' });
  expect(receiver.posts).toHaveLength(3);
});

test('a pause is posted with its reason, and nothing is posted of what somebody watches or did', async () => {
  const receiver = await startReceiver();
  const muster = await startMuster({
    settings: { notify: [{ url: receiver.url }] },
    script: { leader: ({ text }) => (text.includes('Alone') ? write('a.txt') : 'Done.') },
  });
  const watched = await muster.create();
  await watched.send('Watched');
  await watched.reaches('idle');
  const connection = muster.connect();
  await connection.request('stop', { conversation: (await connection.request('create', {})).conversation });

  await startJob(muster, { text: 'Alone' });
  expect(JSON.parse((await receiver.post(1)).body)).toMatchObject({
    title: 'Alone',
    state: 'paused',
    reason: 'leader made the same call with the same result 5 times in a row.',
  });
  expect(receiver.posts).toHaveLength(1);
});

test("a pause's post leaves out what its reason quotes", async () => {
  const receiver = await startReceiver();
  const muster = await startMuster({
    settings: { notify: [{ url: receiver.url }] },
    script: { leader: [{ status: 403, error: 'Refused to run echo private-words' }] },
  });
  const { conversation } = await startJob(muster, { text: 'Go' });
  const { reason } = JSON.parse((await receiver.post(1)).body);
  expect((await muster.watch(conversation)).state.paused).toContain('private-words');
  expect(reason).toMatch(/403/);
  expect(reason).not.toContain('private-words');
});

test('each format keeps a title as text', async () => {
  const [ntfy, slack, discord] = [await startReceiver(), await startReceiver(), await startReceiver(() => 204)];
  const notify = [
    { url: ntfy.url.replace('//', '//:tk_a%40b@'), format: 'ntfy' },
    { url: `\${SLACK_URL}`, format: 'slack' },
    { url: discord.url, format: 'discord' },
  ];
  const muster = await startMuster({
    settings: { notify },
    env: { SLACK_URL: slack.url },
    script: { leader: ['Done.'] },
  });
  const { conversation } = await startJob(muster, { text: 'Größe 🚀\r\nX-Email: <!channel> & @everyone [a](b) **c**' });
  const link = `${muster.url}/#/c/${conversation}`;

  const { headers, body, path } = await ntfy.post(1);
  expect([path, body, headers['x-click']]).toEqual(['/secret-topic', 'The team has finished.', link]);
  expect(atob(headers.authorization.replace('Basic ', ''))).toBe(':tk_a@b');
  const [, title] = headers['x-title'].match(/^=\?UTF-8\?B\?(.*)\?=$/);
  expect(Buffer.from(title, 'base64').toString()).toBe('Größe 🚀 X-Email: <!channel> & @everyone [a](b) **c**');

  const text = 'Größe 🚀 X-Email: &lt;!channel&gt; &amp; @everyone [a](b) **c**\nThe team has finished.';
  expect(JSON.parse((await slack.post(1)).body)).toMatchObject({
    text,
    mrkdwn: false,
    blocks: [{ text: { type: 'plain_text', text } }, { text: { text: `<${link}|Open in Muster>` } }],
  });

  expect(JSON.parse((await discord.post(1)).body)).toMatchObject({
    content: `${String.raw`**Größe 🚀 X-Email\: \<!channel\> & \@everyone \[a\](b) \*\*c\*\***`}\nThe team has finished.\n${link}`,
    allowed_mentions: { parse: [] },
  });
});

test('a receiver that hangs holds up neither the others, nor the team, nor a shutdown, and a busy one is tried again', async () => {
  const [hanging, busy] = [await startReceiver(() => {}), await startReceiver((number) => (number > 1 ? 200 : 429))];
  const muster = await startMuster({
    settings: { notify: [{ url: hanging.url }, { url: busy.url }] },
    script: { leader: () => 'Done.' },
  });
  const { conversation } = await startJob(muster, { text: 'Go' });
  await hanging.post(1);
  expect((await busy.post(2)).body).toBe(busy.posts[0].body);
  await muster.connect().request('send', { conversation, text: 'Again' });
  await hanging.post(2);
  await busy.post(3);
  // Had anything waited for the first post, its failure would be in the log.
  const { code, stderr } = await muster.kill('SIGTERM');
  expect(code).toBe(0);
  expect(stderr).not.toContain('did not answer');
});

test('addresses stay hidden, can be kept while the list changes, and can be tested', async () => {
  const [good, gone] = [await startReceiver(), await startReceiver(() => 404)];
  const muster = await startMuster({ settings: { notify: [{ url: `${good.url}-old` }, { url: good.url }] } });
  const { notify } = await (await muster.api('/settings')).json();
  expect(JSON.stringify(notify)).not.toContain('secret-topic');

  expect((await patch(muster, { notify: [notify[1], { url: gone.url }, { url: `\${UNSET}` }] })).status).toBe(200);
  const { results } = await (await muster.api('/settings/notify/test', { method: 'POST' })).json();
  expect(results).toEqual([
    {},
    { problem: `${new URL(gone.url).host} answered with status 404.` },
    { problem: expect.stringContaining('variable is not set') },
  ]);
  expect(good.posts).toMatchObject([{ path: '/secret-topic' }]);

  for (const [url, words] of [
    [notify[0].url, 'is no saved address'],
    ['ntfy.sh/topic', 'must begin with http'],
  ])
    expect((await (await patch(muster, { notify: [{ url }] })).json()).error.message).toContain(words);
});
