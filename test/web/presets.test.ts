import { encode } from 'gpt-tokenizer';
import { expect, test } from 'vitest';
import { call } from '../support/model.ts';
import { startTeam } from '../support/muster.ts';

test('with its tools, a built-in member’s prompt fits in 2,000 tokens and the leader’s in 3,000', async () => {
  const roles = ['brainstormer', 'code-reviewer', 'full-stack-engineer', 'generalist', 'researcher', 'ui-operator'];
  const leader = [roles.map((to) => call('assign', { to, task: 'Go', wait: true })), 'Done.'];
  const { team, model } = await startTeam({ script: { leader, '*': ['Done.'] } });
  await team.reaches('idle');
  const firsts = model.requests.filter(({ step }) => step === 0);
  expect(firsts).toHaveLength(7);
  for (const { agent, text, body } of firsts) {
    expect(encode(text + JSON.stringify(body.tools)).length, agent).toBeLessThan(agent === 'leader' ? 3000 : 2000);
  }
  expect(model.requestsOf('UI Operator_1')[0].tools).toContain('browser');
  expect(model.requestsOf('Researcher_1')[0].tools).toEqual(expect.arrayContaining(['web_fetch', 'web_search']));
});
