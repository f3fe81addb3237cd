import { expect, test } from 'vitest';
import { smallServer } from '../../../features/mcp/support.ts';
import { ask, get, outputs } from '../../../library/editor/support.ts';
import { call } from '../../../support/model.ts';
import { run } from '../../../workspace/checkpoints/support.ts';
import { startTwo } from './support.ts';

test('documents that are added, removed and added again through one server are searched on another', async (context) => {
  const { one, two, heldBy, model } = await startTwo(context, { find: call('search_knowledge', { query: 'key' }) });
  const team = await heldBy(one, one, { role: 'worker' });
  const document = '/roles/worker/knowledge?name=notes.txt';
  for (const place of ['doormat', 'flowerpot']) {
    await team.say('Hello');
    expect(model.requests.at(-1).tools).not.toContain('search_knowledge');
    await ask(two, 'POST', document, `The key is under the ${place}.`);
    await team.say('Please find');
    expect(outputs(team, 'search_knowledge').at(-1)).toContain(place);
    await ask(two, 'DELETE', document);
  }
});

test('settings, models and MCP servers that are changed through one server hold on another', async (context) => {
  const { one, two, heldBy, model } = await startTwo(context, {});
  const team = await heldBy(one, one);
  await team.say('Hello');

  await ask(two, 'PUT', '/mcp/small', smallServer().entry);
  await team.say('Hello again');
  expect(model.requests.at(-1).tools.join()).toContain('mcp__small__');

  await ask(two, 'PUT', '/models/entry', {
    name: 'other',
    entry: { provider: 'openai', model: 'm', baseUrl: model.url },
  });
  await expect.poll(async () => JSON.stringify(await get(one, '/models'))).toContain('"other"');

  await ask(two, 'PATCH', '/settings', { permissions: 'ask' });
  await expect.poll(async () => (await get(one, '/status')).permissions).toBe('ask');
});

test("a command's saved output can be read after a move", async (context) => {
  const jobs = { count: run('seq 100000') };
  const { one, two, heldBy } = await startTwo(context, jobs);
  const team = await heldBy(one, two, { permissions: 'unrestricted' });
  await team.say('Please count');
  jobs.look = call('read_file', { path: /output:[\w-]+/.exec(outputs(team, 'run_command')[0])[0], offset: 50_000 });
  await one.kill('SIGTERM');
  await team.say('Please look');
  expect(outputs(team, 'read_file')[0]).toContain('50001');
});
