import { expect, test } from 'vitest';
import { smallServer } from '../features/mcp/support.ts';
import { writeFiles } from '../support/folders.ts';
import { prepare, startMuster } from '../support/muster.ts';
import { startFake } from './providers/fake.ts';
import { REFUSALS } from './providers/refusals.ts';
import { playScenario } from './providers/scenario.ts';

/** A fake of `provider` that plays the scenario, except where `instead` gives a reply. */
const fakeOf = (provider, instead = () => undefined, options = { mayRefuse: true }) =>
  startFake(provider, { '*': (step, raw) => instead(raw, step) || playScenario(raw) }, options);
const refusal = (message, status = 400) => ({ status, error: { message } });
const problemsIn = ({ steps }) => steps.filter(({ status }) => status !== 'ok').map((s) => `${s.name} ${s.status}`);

async function startTester(options) {
  const muster = await startMuster(options);
  return async (entry) =>
    (await muster.api('/models/test', { method: 'POST', body: JSON.stringify({ entry }) })).json();
}

test('every provider passes each step, and refuses none of the requests', async () => {
  const testOf = await startTester();
  for (const provider of Object.keys(REFUSALS)) {
    const { entry, requests } = await fakeOf(provider, undefined, {});
    const result = await testOf(entry);
    expect([provider, problemsIn(result), result.steps.length, result.quirks]).toEqual([provider, [], 6, undefined]);
    expect(requests).toHaveLength(11);
    for (const tool of ['assign', 'edit_file', 'run_command', 'browser'])
      expect(requests[0].raw).toContain(`"${tool}"`);
  }
});

test('it names the quirks that mend what fails, and with them everything works', async () => {
  const testOf = await startTester();
  const blind = (raw) => raw.includes('image_url') && refusal('Bad request');
  const gateway = await fakeOf('mistral', blind);
  const entry = { ...gateway.entry, provider: undefined, quirks: { extra: { stream_options: null } } };
  const result = await testOf(entry);
  expect(problemsIn(result)).toEqual(['Parallel calls failed', 'Image failed']);
  expect(result).toMatchObject({ ok: false, message: expect.stringMatching(/Unexpected role.*repliesAfterTools/) });
  expect(result.quirks).toEqual({ ...entry.quirks, repliesAfterTools: true, images: false });
  expect(problemsIn(await testOf({ ...entry, quirks: result.quirks }))).toEqual([]);

  const { entry: responses } = await fakeOf('openai');
  const wrongApi = await testOf({ ...responses, quirks: { api: 'chat' } });
  expect(wrongApi.quirks).toEqual({ api: 'responses' });
});

test('it finds what makes a model think and cache', async () => {
  const shy = (raw) =>
    (raw.includes('a prime') && !raw.includes('chat_template_kwargs') && { text: 'No.' }) ||
    (raw.includes('Shelf') && !raw.includes('cache_control') && { text: 'Ten.', tokens: { input: 5000, cached: 0 } });
  const { entry } = await fakeOf('llamacpp', shy);
  const result = await (await startTester())({ ...entry, provider: undefined });
  expect(problemsIn(result)).toEqual(['Thinking warning', 'Cache warning']);
  expect(result.ok).toBe(true);
  expect(result.quirks).toEqual({ thinking: { chat_template_kwargs: { enable_thinking: true } }, cache: 'marks' });
});

test('it waits out a rate limit, and ends early for a bad key, no calls, silence or a reply without end', async () => {
  const testOf = await startTester();
  const limited = await fakeOf('groq', (_, step) => step === 1 && refusal('Please try again in 5ms.', 429));
  expect((await testOf(limited.entry)).ok).toBe(true);
  for (const [reply, message] of [
    [refusal('No such key.', 401), 'needs a valid API key'],
    [{ text: 'I cannot.' }, 'did not call a tool when asked to, but said "I cannot"'],
    [{ text: 'On and '.repeat(9000), hangs: true }, 'without end'],
  ]) {
    const { entry, requests } = await fakeOf('groq', () => reply);
    expect(await testOf(entry)).toMatchObject({ ok: false, message: expect.stringContaining(message), steps: [{}] });
    expect(requests).toHaveLength(1);
  }
  const impatient = await startTester({ env: { MUSTER_SILENCE_TIMEOUT: '0.2' } });
  const silent = await fakeOf('groq', () => ({ hangs: true }));
  expect((await impatient(silent.entry)).message).toBe('It did not finish in 0.2 s.');
});

test('`muster check --live` reports each step and the cost, with the MCP tools, and only then calls a model', async () => {
  const good = await fakeOf('anthropic');
  const bad = await fakeOf('groq', () => refusal('No such key.', 401));
  const { data, launch } = await prepare();
  const models = { good: { ...good.entry, prices: { input: 0, output: 1000 } }, bad: bad.entry };
  writeFiles(data, {
    'models.json': JSON.stringify({ default: 'good', models }),
    'mcp.json': JSON.stringify({ mcpServers: { small: smallServer().entry } }),
  });
  await launch(['check']).ended;
  expect(good.requests).toEqual([]);

  const { code, stdout } = await launch(['check', '--live']).ended;
  expect(stdout).toMatch(/ok +Tool call: .*ok +Cache: 90%.*The test used about [\d,]+ tokens in .* \$0\.09\n$/s);
  expect(code).toBe(0);
  expect(good.requests[0].raw).toContain('mcp__small__');

  const failing = (text) => ({ code: 1, stdout: expect.stringMatching(text) });
  expect(await launch(['check', '--live', 'bad']).ended).toMatchObject(failing(/fault +Tool call: .*No such key/));
  expect(await launch(['check', '--live', 'lost']).ended).toMatchObject(failing(/no model named "lost"/));
});
