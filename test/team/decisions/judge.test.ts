import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { roleFile, startTeam } from '../../support/muster.ts';

const PASS = call('verdict', { pass: true, reason: 'Fine.' });

/** An agent that works alone, whose replies a judge checks. The judge's requests have no agent's name. */
const startJudged = (on, judge, more) =>
  startTeam({
    script: { leader: () => 'Hello.', unnamed: judge },
    roles: {
      'worker.md': roleFile('Worker', `guardrails:\n  - {on: ${on}, role: judge}`),
      'judge.md': roleFile('Judge'),
    },
    create: { role: 'worker', ...more },
  });

test("a guardrail's judge outlasts a temporary error", async () => {
  const { team } = await startJudged('output', [{ status: 503 }, PASS]);
  await team.until(() => team.all('review.finished')[0]);
  expect(team.all('review.finished')).toMatchObject([{ pass: true }]);
  await team.event('round.finished', { text: 'Hello.' });
});

test("a guardrail's judge is not called past the budget, and goes on when that is raised", async () => {
  const { team, model } = await startJudged('input', () => PASS, { budget: { tokens: 1 } });
  await team.reaches('paused');
  await team.send('Again');
  await team.until(() => team.all('conversation.state', { state: 'paused' })[1]);
  expect(model.requestsOf('unnamed')).toHaveLength(1);

  await team.resume({ budget: { tokens: 1_000_000 } });
  await team.event('round.finished', { text: 'Hello.' });
  expect(model.requestsOf('unnamed')).toHaveLength(2);
});

test('a judge in doubt leaves it to the user', async () => {
  const { team } = await startJudged('input', [call('verdict', { pass: true, reason: 'Unsure.', needs_user: true })]);
  await team.until(() => team.state.approvals[0] ?? team.all('round.finished')[0]);
  expect(team.state.approvals).toMatchObject([{ reason: expect.stringContaining('Unsure.') }]);
});
