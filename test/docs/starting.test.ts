// The manual's examples that start a job over HTTP or the socket, run against a real server.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { invite } from '../api/people/support.ts';
import { ON_WEBHOOK, startSchedules } from '../features/schedules/support.ts';
import { tempFolder } from '../support/folders.ts';
import { startMuster, TOKEN } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { pages } from './pages.ts';

const exampleOf = (name, wanted) =>
  pages.flatMap(({ blocks }) => blocks).find(({ page, language }) => page === name && language === wanted).text;

/** Runs a page's shell example after the commands in `before`. */
function runExample(name, variables, before = '') {
  const text = exampleOf(name, 'sh');
  const env = { PATH: process.env.PATH, ...variables };
  return promisify(execFile)('bash', ['-c', before + text], { cwd: tempFolder(), env });
}

const ON_A_BRANCH = `
commit() { git -c user.name=CI -c user.email=ci@example.com commit -q --allow-empty -m "$1"; }
git init -q && commit First && git update-ref refs/remotes/origin/main HEAD
echo 'say("$HOME")' > a.js && git add a.js && commit Second
`;

test('the CI step prints the review, and fails if the team does not finish', async (context) => {
  for (const program of ['curl', 'jq']) needs(context, program);
  const muster = await startMuster({ script: { leader: ['No defects.', { status: 403, error: 'No credit.' }] } });
  const variables = { MUSTER_URL: muster.url, MUSTER_TOKEN: (await invite(muster, 'CI', 'operator')).token };
  expect((await runExample('docs/ci.md', variables, ON_A_BRANCH)).stdout).toContain('No defects.');
  expect(muster.model.requests[0].last).toContain('+say("$HOME")');
  await expect(runExample('docs/ci.md', variables, ON_A_BRANCH)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('No credit.'),
  });
  await expect(runExample('docs/ci.md', { ...variables, MUSTER_TOKEN: 'stale' }, ON_A_BRANCH)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('wrong or revoked'),
  });
});

test("openssl's signature starts a webhook's run", async (context) => {
  for (const program of ['curl', 'openssl']) needs(context, program);
  const { request, runsAre, muster } = await startSchedules({ script: { leader: ['Looked.'] } });
  const { url, secret } = await request('POST', '', ON_WEBHOOK);
  expect((await runExample('docs/schedules.md', { WEBHOOK_URL: url, WEBHOOK_SECRET: secret })).stdout).toContain(
    'queued',
  );
  await runsAre('done');
  expect(muster.model.requests[0].last).toContain('{"build": 4182, "status": "failed"}');
});

test('the protocol’s opening exchange gets the frames that it shows, and starts the job', async () => {
  const muster = await startMuster({ script: { leader: ['Found it.'] } });
  const socket = new WebSocket(`${muster.url}/ws`, { headers: { authorization: `Bearer ${TOKEN}` } });
  onTestFinished(() => socket.close());
  const frames = [];
  socket.on('message', (data) => frames.push(...JSON.parse(data)));
  await once(socket, 'open');

  // In the transcript, `…` leaves something out, `C` is the conversation's id and `at` is any time.
  const real = (key, value) => {
    if (key === 'conversation') return frames.find(({ type }) => type === 'reply')?.conversation;
    return key === 'at' ? expect.any(Number) : value;
  };
  for (const line of exampleOf('docs/protocol.md', 'text').trim().split('\n')) {
    const message = () => JSON.parse(line.slice(2).replaceAll(', …', ''), real);
    if (line.startsWith('→')) socket.send(JSON.stringify(message()));
    else {
      const [{ type }] = message();
      await expect.poll(() => frames.some((frame) => frame.type === type)).toBe(true);
      expect(frames.filter((frame) => frame.type === type).slice(0, message().length)).toMatchObject(message());
    }
  }
  await expect.poll(() => JSON.stringify(frames)).toContain('Found it.');
  expect(frames.filter(({ type }) => type === 'reply').map(({ ok }) => ok)).toEqual([true, true, true]);
  expect(muster.model.requests[0].last).toContain('Find the slowest test.');
});
