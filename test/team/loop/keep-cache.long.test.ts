import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { open, sse, startProvider } from '../../models/provider.ts';
import { tempFolder } from '../../support/folders.ts';
import { startMuster } from '../../support/muster.ts';

const PROMPT = 20_000;
const LIFETIME = 300;

const stream = (response, usage, block, delta) =>
  open(response).end(
    sse(
      { type: 'message_start', message: { usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 10 } },
      { type: 'message_stop' },
    ),
  );
const say = (response, usage, text) =>
  stream(response, usage, { type: 'text', text: '' }, { type: 'text_delta', text });
const call = (response, usage, name, input) =>
  stream(
    response,
    usage,
    { type: 'tool_use', id: 'toolu_1', name },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  );

/** A leader on a Messages API whose cache lasts five minutes. It waits for a member, whose reply is held. */
async function waitingLeader({ quirks, create, refreshStatus = 200 } = {}) {
  let [now, cachedUntil] = [0, -1];
  const held = [];
  const { baseUrl, requests } = await startProvider((response, { body, text }) => {
    if (text.includes('Your name is Worker_1')) return held.push(response);
    const hit = now <= cachedUntil;
    const added = body.max_tokens === 0 ? 0 : 100;
    const usage = {
      input_tokens: 3,
      cache_read_input_tokens: hit ? PROMPT : 0,
      cache_creation_input_tokens: hit ? added : PROMPT,
      output_tokens: 0,
    };
    if (body.max_tokens === 0 && (body.stream || refreshStatus !== 200)) return response.writeHead(400).end('{}');
    cachedUntil = now + LIFETIME;
    if (body.max_tokens === 0) return response.end(JSON.stringify({ content: [], stop_reason: 'max_tokens', usage }));
    if (body.messages.length > 1) return say(response, usage, 'Done.');
    return call(response, usage, 'assign', { to: 'worker', task: 'Dig.', wait: true });
  });

  const folder = tempFolder({
    ahead: '0',
    'clock.cjs': `const now = Date.now;
      Date.now = () => now() + 1000 * require('node:fs').readFileSync(__dirname + '/ahead', 'utf8');`,
  });
  const muster = await startMuster({ env: { NODE_OPTIONS: `--require ${join(folder, 'clock.cjs')}` } });
  const prices = { input: 10, cached: 1, written: 12.5, output: 50 };
  const it = { baseUrl, model: 'claude', prices, quirks: { api: 'messages', ...quirks } };
  writeFileSync(join(muster.data, 'models.json'), JSON.stringify({ default: 'it', models: { it } }));
  // The server looks at that file only now and then.
  await expect.poll(async () => (await muster.api('/models')).text()).toContain(baseUrl);
  const team = await muster.create(create);
  await team.send('Go');
  await expect.poll(() => held.length, { timeout: 10_000 }).toBe(1);

  return {
    muster,
    team,
    requests,
    held,
    refreshes: () => requests.filter(({ body }) => body.max_tokens === 0),
    async pass(seconds) {
      now += seconds;
      // Opened so that it is never empty.
      writeFileSync(join(folder, 'ahead'), `${now}`, { flag: 'r+' });
      // Any command lets the team see the time, sooner than its alarm would.
      await muster.connect().request('rename', { conversation: team.conversation, title: `At ${now}` });
    },
    async finish() {
      say(held[0], { input_tokens: 500 }, 'Dug.');
      await team.reaches('idle');
      return (await muster.api(`/conversations/${team.conversation}/costs`)).json();
    },
  };
}

const refreshed = (team, count) => team.until(() => team.all('cache.refreshed').length === count);

test('a leader that waits a quarter of an hour still reads from the cache, and pays for keeping it', async () => {
  const { team, requests, refreshes, pass, finish } = await waitingLeader();
  await pass(200);
  await pass(75);
  await refreshed(team, 1);
  for (const count of [2, 3]) {
    await pass(275);
    await refreshed(team, count);
  }
  const { stream: _, ...first } = requests[0].body;
  expect(refreshes().map(({ body }) => body)).toEqual(Array(3).fill({ ...first, max_tokens: 0 }));
  expect(team.state.spent).toBe(PROMPT + 13 + 3 * (PROMPT / 10 + 3));

  const costs = await finish();
  expect(team.all('round.finished').at(-1).usage.cached).toBe(PROMPT);
  expect(costs).toMatchObject({ breaks: [], refreshes: { count: 3, usage: { usd: expect.closeTo(0.06, 3) } } });
  expect(costs.usage.usd).toBeCloseTo(team.state.usage.usd, 8);
  await pass(275);
  expect(refreshes()).toHaveLength(3);
});

test('after ten refreshes the cache is left to expire', async () => {
  const { team, refreshes, pass, finish } = await waitingLeader();
  for (let count = 1; count <= 12; count++) {
    await pass(275);
    await refreshed(team, Math.min(count, 10));
  }
  expect((await finish()).breaks).toMatchObject([{ cause: 'pause', agent: 'leader', tokens: PROMPT }]);
  expect(refreshes()).toHaveLength(10);
});

test.each([
  ['thinks on a budget', { extra: { thinking: { type: 'enabled', budget_tokens: 2000 } } }, 275],
  ['is cached for an hour', { extra: { cache_control: { type: 'ephemeral', ttl: '1h' } } }, 275],
  ['has expired while the machine slept', {}, 3600],
])('a request that %s is not refreshed', async (_, quirks, seconds) => {
  const { refreshes, pass, finish } = await waitingLeader({ quirks });
  await pass(seconds);
  await finish();
  expect(refreshes()).toEqual([]);
});

test('a refresh that is refused is not tried again, and the work goes on', async () => {
  const { muster, refreshes, pass, finish } = await waitingLeader({ refreshStatus: 400 });
  await pass(275);
  await expect.poll(() => muster.process.output.stderr).toContain('could not be refreshed');
  await pass(275);
  expect((await finish()).refreshes.count).toBe(0);
  expect(refreshes()).toHaveLength(1);
});

test('refreshes use up a budget, and stop with it', async () => {
  const { team, refreshes, pass } = await waitingLeader({ create: { budget: { tokens: PROMPT + 2000 } } });
  await pass(275);
  await refreshed(team, 1);
  await pass(275);
  await team.reaches('paused');
  expect(refreshes()).toHaveLength(1);
});

test('nothing is refreshed while a member waits for a person', async () => {
  const { team, held, refreshes, pass } = await waitingLeader({ create: { permissions: 'ask' } });
  call(held[0], { input_tokens: 500 }, 'write_file', { path: 'a', content: 'A' });
  await team.reaches('needs_user');
  await pass(275);
  await pass(1);
  expect(refreshes()).toEqual([]);
});
