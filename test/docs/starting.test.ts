// The manual's examples that start a job over HTTP, run by bash against a real server.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { invite } from '../api/people/support.ts';
import { ON_WEBHOOK, startSchedules } from '../features/schedules/support.ts';
import { tempFolder } from '../support/folders.ts';
import { startMuster } from '../support/muster.ts';
import { needs } from '../support/programs.ts';
import { pages } from './pages.ts';

/** Runs a page's shell example after the commands in `before`. */
function runExample(name, variables, before = '') {
  const { text } = pages
    .flatMap(({ blocks }) => blocks)
    .find(({ page, language }) => page === name && language === 'sh');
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
