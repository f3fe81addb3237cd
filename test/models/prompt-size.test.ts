import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { call, thenNotes } from '../support/model.ts';
import { startMuster } from '../support/muster.ts';

test('the fixed prompt and tools stay under 3,300 tokens for the leader and 2,300 for each built-in member', async () => {
  let members;
  const assignAll = () => members.map((to) => call('assign', { to, task: 'Say done' }));
  const muster = await startMuster({ script: { leader: thenNotes(assignAll), '*': () => 'Done.' } });
  const { roles } = await (await muster.api('/roles')).json();
  members = roles
    .map(({ id }) => id)
    .filter((id) => id !== 'team-leader' && id !== 'worker' && !/^(workflow|goal|approval)-reviewer$/.test(id));
  const team = await muster.create();
  await team.send('Go');
  await team.reaches('idle');

  // The first message counts too, since it holds the roster and the facts of the workspace.
  const sizes = muster.model.requests
    .filter(({ step }) => step === 0)
    .map(({ agent, text, body }) => [agent, countTokens(text) + countTokens(JSON.stringify(body.tools))]);
  console.info(sizes.map((size) => size.join(': ')).join('\n'));
  expect(sizes).toHaveLength(members.length + 1);
  expect(sizes.filter(([agent, tokens]) => tokens >= (agent === 'leader' ? 3300 : 2300))).toEqual([]);
});
