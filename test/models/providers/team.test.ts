import { expect, test } from 'vitest';
import { PROVIDERS } from '../../../shared/api/models.ts';
import { calls, read, startFake, startTeamWith } from './fake.ts';

const assign = (more) => calls(['assign', { to: 'worker', task: 'Read it', wait: true, ...more }]);
const overflow = { status: 400, error: { message: 'prompt is too long' } };
const thenDone =
  (...replies) =>
  (step) =>
    replies[step] ?? { text: 'Done.' };
const files = { 'long.txt': 'Many words in a line.\n'.repeat(1000), 'short.txt': 'alpha' };

/** By provider: what turns thinking on, and the form in which the thought "First thought" goes back, if it does. */
const THINKING = {
  openai: [{ reasoning: { effort: 'high' } }, '"encrypted_content":"sealed:'],
  azure: [{ reasoning: { effort: 'high' } }, '"encrypted_content":"sealed:'],
  anthropic: [{ thinking: { type: 'adaptive' } }, '"thinking":"First thought","signature":"'],
  gemini: [{ extra_body: { google: { thinking_config: { thinking_level: 'high' } } } }, '"thought_signature":"signed"'],
  deepseek: [{ thinking: { type: 'enabled' } }, '"reasoning_content":"First thought"'],
  qwen: [{ enable_thinking: true }, '"reasoning_content":"First thought"'],
  kimi: [{ thinking: { type: 'enabled' } }, '"reasoning_content":"First thought"'],
  glm: [{ thinking: { type: 'enabled' } }, '"reasoning_content":"First thought"'],
  openrouter: [{ reasoning: { effort: 'high' } }, '"text":"First thought","signature":"signed"'],
  groq: [{ reasoning_effort: 'high' }],
  mistral: [{ reasoning_effort: 'high' }, '"thinking":[{"type":"text","text":"First thought"}]'],
  ollama: [{}, '"reasoning":"First thought"'],
  lmstudio: [{}],
  vllm: [{ chat_template_kwargs: { enable_thinking: true } }, '"reasoning":"First thought"'],
  llamacpp: [{ chat_template_kwargs: { enable_thinking: true } }, '"reasoning_content":"First thought"'],
};

test.for(PROVIDERS)('a team thinks, calls tools, is interrupted and compacts on %s', async (provider) => {
  const fake = await startFake(provider, {
    leader: thenDone(assign({ thinking_mode: 'thinking' })),
    Worker_1: [
      { reasoning: 'First thought', text: 'Reading.', ...calls(read('long.txt'), read('short.txt')) },
      { reasoning: 'Lost in thought', text: 'Half a reply', hangs: true },
      { reasoning: 'Second thought', ...calls(read('short.txt')) },
      overflow,
      { reasoning: 'Third thought', ...calls(['list_files', { pattern: '*' }]) },
      { reasoning: 'Last thought', text: 'It says alpha.' },
    ],
    summary: [{ text: 'I read two files.' }],
  });
  const { team } = await startTeamWith({ models: { main: fake.entry } }, { files });
  await team.until(
    () =>
      team.frames.some(({ channel, text }) => channel === 'text' && text.includes('a reply')) &&
      fake.requestsOf('Worker_1')[1],
  );
  await team.send('Only the short one', { to: 'Worker_1' });
  await team.reaches('idle');

  expect(team.all('message.queued', { kind: 'result' })[0].text).toBe('It says alpha.');
  expect(team.all('tool.finished', { agent: 'Worker_1' }).map(({ outcome }) => outcome)).toEqual([
    'ok',
    'ok',
    'ok',
    'ok',
  ]);
  const rounds = team.all('round.finished', { agent: 'Worker_1' });
  expect(rounds[0]).toMatchObject({
    reasoning: 'First thought',
    text: 'Reading.',
    usage: { output: 10, estimated: false },
  });
  expect(rounds[0].usage.cached).toBeGreaterThan(0);
  expect(rounds[1].interrupted).toBe(true);
  expect(rounds.filter(({ warning }) => warning)).toEqual([]);
  expect(team.all('context.compacted')[0].kept).toBeGreaterThan(0);

  const [first, , interrupted, , compacted] = fake.requestsOf('Worker_1');
  const [switchedOn, replayed] = THINKING[provider];
  expect(first.body).toMatchObject(switchedOn);
  expect(interrupted.raw).toMatch(/Half a reply.*Only the short one/);
  if (replayed) expect(interrupted.raw).toContain(replayed);
  else expect(interrupted.raw).not.toContain('First thought');
  expect(compacted.raw).toContain('I read two files.');
});

test.for(['deepseek', 'openai', 'anthropic', 'openrouter'])(
  'in 50 rounds on %s, 90% of the bytes repeat the request before',
  async (provider) => {
    const step = (number) => ({ reasoning: `Thought ${number}`, ...calls(read(`${number}.txt`)) });
    const fake = await startFake(provider, {
      leader: thenDone(assign()),
      Worker_1: (number) => (number < 47 ? step(number) : { text: 'All read.' }),
    });
    const many = Array.from({ length: 47 }, (_, number) => [`${number}.txt`, `Line of file ${number}.\n`.repeat(100)]);
    const { team } = await startTeamWith({ models: { main: fake.entry } }, { files: Object.fromEntries(many) });
    await team.reaches('idle');

    let repeated = 0;
    const before = new Map();
    for (const { agent, raw } of fake.requests) {
      const previous = before.get(agent) ?? '';
      for (let at = 0; at < previous.length && previous[at] === raw[at]; at++) repeated++;
      before.set(agent, raw);
    }
    expect(fake.requests).toHaveLength(50);
    expect(repeated / fake.requests.reduce((sum, { raw }) => sum + raw.length, 0)).toBeGreaterThan(0.9);
  },
);

test('a history stays valid through a switch to each provider in turn, and no model gets another’s reasoning', async () => {
  const order = ['kimi', ...PROVIDERS.filter((provider) => provider !== 'kimi')];
  const script = (provider) => ({
    leader: (step) => ({
      reasoning: `Thought of ${provider}.`,
      ...(step % 2 ? { text: 'Read.' } : calls(read('short.txt'))),
    }),
  });
  const fakes = await Promise.all(order.map((provider) => startFake(provider, script(provider))));
  const models = Object.fromEntries(fakes.map(({ entry }) => [entry.provider, entry]));
  const { team } = await startTeamWith({ models }, { files });
  for (const [turn, model] of [...order.slice(1), 'anthropic', undefined].entries()) {
    await team.until(() => team.all('conversation.state', { state: 'idle' }).length > turn);
    if (!model) break;
    await team.request('switch', { agent: 'leader', model });
    await team.send('Again');
  }
  for (const { entry, requests } of fakes) {
    expect(requests).toHaveLength(entry.provider === 'anthropic' ? 4 : 2);
    const thinkers = requests.at(-1).raw.match(/(?<=Thought of )\w+/g) ?? [];
    expect(thinkers.filter((thinker) => thinker !== entry.provider)).toEqual([]);
  }
});

test.each(['create', 'switch'])(
  'the default does not stand in for a deleted model that was chosen by %s',
  async (way) => {
    const script = { leader: () => ({ text: 'Hello.' }) };
    const [cloud, local] = await Promise.all([startFake('kimi', script), startFake('vllm', script)]);
    const { muster } = await startTeamWith({ models: { cloud: cloud.entry, local: local.entry }, default: 'cloud' });
    const team = await muster.create(way === 'create' ? { model: 'local' } : {});
    if (way === 'switch') await team.request('switch', { agent: 'leader', model: 'local' });
    await muster.api('/models/entry?name=local', { method: 'DELETE' });
    await team.send('Private words');
    expect((await team.reaches('paused')).reason).toContain('The model "local" of leader is no longer in the library');
    expect(cloud.requests.map(({ raw }) => raw).join()).not.toContain('Private words');
    await team.request('switch', { agent: 'leader', model: 'cloud' });
    await team.resume();
    await team.event('round.finished', { text: 'Hello.' });
  },
);

test('costs add up by round, member, task and conversation, and an unknown price stays unknown', async () => {
  const tokens = { input: 1000, cached: 600, output: 100 };
  const leader = await startFake('anthropic', {
    leader: [
      { ...assign(), tokens },
      { ...assign({ model: 'free' }), tokens },
      { text: 'Done.', tokens },
    ],
  });
  const member = await startFake('glm', {
    '*': (step) => ({ ...(step ? { text: 'Read.' } : calls(read('short.txt'))), tokens }),
  });
  const models = {
    big: { ...leader.entry, model: 'claude-sonnet-5-5' },
    small: { ...member.entry, prices: { input: 1, cached: 0.5, output: 3 } },
    free: { ...member.entry, model: 'not-in-any-list' },
  };
  const { team, muster } = await startTeamWith({ models, memberDefault: 'small' }, { files });
  await team.reaches('idle');

  const usageOf = (agent) => team.all('round.finished', { agent }).map(({ usage }) => usage);
  const listed = usageOf('leader')[0].usd;
  const [{ prices }] = (await (await muster.api('/models')).json()).models;
  expect(listed).toBeCloseTo((400 * prices.input + 600 * prices.cached + 100 * prices.output) / 1e6, 9);
  expect(usageOf('Worker_1').map(({ usd }) => usd)).toEqual([0.001, 0.001]);
  expect(team.state.agents.find(({ name }) => name === 'Worker_1').usage).toMatchObject({ usd: 0.002, cached: 1200 });
  const [priced, unpriced] = team.all('message.queued', { kind: 'result' }).map(({ usage }) => usage);
  expect(priced).toMatchObject({ input: 2000, cached: 1200, output: 200, usd: 0.002, unpriced: false });
  expect(unpriced.unpriced).toBe(true);
  expect(team.state.usage.usd).toBeCloseTo(3 * listed + 0.002, 9);
  expect(team.state.usage.unpriced).toBe(true);
});

test('a budget in dollars pauses the team at the cost that the provider states, until it is raised', async () => {
  const fake = await startFake('openrouter', { leader: thenDone(calls(read('short.txt')), calls(read('long.txt'))) });
  const { team } = await startTeamWith({ models: { main: fake.entry } }, { files, create: { budget: { usd: 0.5 } } });
  expect((await team.reaches('paused')).reason).toContain('$0.50 of its budget of $0.50');
  expect(fake.requests).toHaveLength(2);
  await team.resume({ budget: { usd: 2 } });
  await team.reaches('idle');
  expect(team.state.usage.usd).toBe(0.75);
});

test('in an outage, fallbacks take over within a round’s attempts', async () => {
  const down = await startFake('anthropic', { leader: () => ({ status: 529, error: { type: 'overloaded_error' } }) });
  const spent = await startFake('openai', { leader: () => ({ status: 429, error: { code: 'insufficient_quota' } }) });
  const up = await startFake('deepseek', { leader: thenDone(calls(read('short.txt'))) });
  const models = { down: down.entry, spent: spent.entry, up: up.entry };
  const { team, muster } = await startTeamWith({ models, fallbacks: { down: ['spent', 'up'] } }, { files });
  await team.reaches('idle');
  expect(team.all('round.started').map(({ model }) => model)).toEqual(['down', 'down', 'spent', 'up', 'up']);
  const view = await (await muster.api('/models')).json();
  expect(view.models.map(({ downUntil }) => downUntil > Date.now())).toEqual([true, true, false]);
});
