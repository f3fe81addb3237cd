import { expect, test } from 'vitest';
import { PROVIDERS } from '../../../shared/api/models.ts';
import { ask, delta, failureOf, finish, HELLO, modelOf, open, sse, startProvider, streaming } from '../provider.ts';
import { startFake } from './fake.ts';
import { ODD_SCHEMAS, toolsOf } from './odd-schemas.ts';

const tools = toolsOf(ODD_SCHEMAS);
const image = (data) => [{ mediaType: 'image/png', data }];
const messages = [
  { role: 'user', text: 'Look', images: image('FromUser') },
  {
    role: 'assistant',
    text: '',
    calls: ['a:0', 'a:1'].map((providerId) => ({ providerId, tool: 'look', arguments: '{}' })),
  },
  { role: 'tool', providerId: 'a:0', text: 'A picture', images: image('FromTool') },
  { role: 'tool', providerId: 'a:1', text: 'Nothing' },
  { role: 'user', text: 'Hurry' },
];
const request = (more) => ({ system: 'Be brief.', tools, messages, ...more });

async function connect(provider, more) {
  const fake = await startFake(provider, { '*': () => ({ text: 'Fine.' }) });
  const model = modelOf({ ...fake.entry, ...more });
  return async (fields) => {
    await ask(model, request(fields));
    return fake.requests.at(-1);
  };
}

test.for(PROVIDERS)(
  '%s takes images, odd MCP schemas and every field of a role, in each thinking mode',
  async (provider) => {
    const send = await connect(provider);
    const sampling = {
      temperature: 0.2,
      top_p: 0.9,
      max_tokens: 7777,
      frequency_penalty: 1,
      stop: ['END'],
      seed: 1,
      tool_choice: 'required',
      parallel_tool_calls: false,
    };
    for (const thinking of [undefined, 'fast', 'thinking']) {
      await send({ thinking, sampling, messages: messages.slice(0, 1) });
      const { raw } = await send({ thinking, sampling });
      for (const part of ['FromUser', 'FromTool', 'Hurry', 'tokens":7777']) expect(raw).toContain(part);
    }
  },
);

test('a call is forced only in the round that opens a turn, and only of a tool that exists', async () => {
  const send = await connect('vllm');
  const choice = async (tool_choice, length) =>
    (await send({ sampling: { tool_choice }, messages: messages.slice(0, length) })).body.tool_choice;
  const named = (name) => ({ type: 'function', function: { name } });
  expect(await choice('required', 1)).toBe('required');
  expect(await choice(named('look'), 1)).toEqual(named('look'));
  expect([await choice('required', 4), await choice('required', 5), await choice(named('gone'), 1)]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test('a model overrides its provider’s quirks, and a role cannot change the model', async () => {
  const quirks = {
    extra: { stream_options: null, priority: 1 },
    rename: { seed: 'rng' },
    fast: { effort: 0 },
    images: false,
  };
  const { body, raw } = await (await connect('vllm', { quirks }))({
    thinking: 'fast',
    sampling: { seed: 3, top_k: 5, model: 'other' },
  });
  const { messages: _, tools: __, ...fields } = body;
  expect(fields).toEqual({ model: 'qwen3', stream: true, priority: 1, effort: 0, rng: 3, top_k: 5 });
  expect(raw).toContain('An image is left out');
  expect(raw).not.toContain('FromTool');
});

test('Claude is asked to cache its prompt and history, directly and through OpenRouter', async () => {
  const mark = { cache_control: { type: 'ephemeral' } };
  expect((await (await connect('anthropic'))()).body).toMatchObject({
    system: [mark],
    messages: [{}, {}, { content: [{}, {}, mark] }],
  });
  const { body } = await (await connect('openrouter'))();
  expect([body.messages[0].content[0], body.messages.at(-1).content.at(-1)]).toMatchObject([mark, mark]);
});

test('images that a model refuses become notes, and are not offered again', async () => {
  const { model, requests } = await startProvider((response, { text }) =>
    text.includes('image_url')
      ? response.writeHead(500).end('image input is not supported')
      : streaming(delta({ content: 'Blind.' }), finish())(response),
  );
  expect(await ask(model, request())).toMatchObject({ text: 'Blind.', warning: expect.stringContaining('note') });
  await ask(model, request());
  expect(requests.map(({ text }) => text.includes('An image is left out'))).toEqual([false, true, true]);
});

test.for(['anthropic', 'glm', 'openai'])('%s shows a call while the model is still writing it', async (provider) => {
  const fake = await startFake(provider, { '*': [{ calls: [{ tool: 'look', args: { at: 'much' } }], hangs: true }] });
  const controller = new AbortController();
  let shown = '';
  const reply = modelOf(fake.entry).stream(request(), (_, text) => (shown += text), controller.signal);
  await expect.poll(() => shown).toContain('much');
  controller.abort(new Error('Enough'));
  await expect(reply).rejects.toThrow('Enough');
});

test.for(['anthropic', 'openai'])('%s shows the thinking that no role asked for', async (provider) => {
  const fake = await startFake(provider, { '*': [{ reasoning: 'Unasked', text: 'Fine.' }] });
  expect((await ask(modelOf(fake.entry), request())).reasoning).toBe('Unasked');
});

test.for([
  ['claude-sonnet-5-5', 128_000],
  ['claude-haiku-4-5', 64_000],
  ['claude-opus-4-1', 32_000],
])('%s has room to think within max_tokens of %i', async ([model, tokens]) => {
  expect((await (await connect('anthropic', { model }))()).body.max_tokens).toBe(tokens);
});

test('an older Claude gets its temperature, and a gateway finds the key in either header', async () => {
  const { baseUrl, requests } = await startProvider((response) => open(response).end(sse(stopped('end_turn'))));
  const model = modelOf({ provider: 'anthropic', baseUrl, model: 'claude-sonnet-4-6', apiKey: 'the-key' });
  await ask(model, { ...HELLO, sampling: { temperature: 0.2 } });
  expect(requests[0].body.temperature).toBe(0.2);
  expect(requests[0].headers).toMatchObject({
    'anthropic-version': '2023-06-01',
    'x-api-key': 'the-key',
    authorization: 'Bearer the-key',
    'user-agent': expect.stringMatching(/^Muster\/\d/),
  });
});

test('Claude’s reason for a refusal reaches the user', async () => {
  const stop_details = { type: 'refusal', category: 'cyber', explanation: 'It looks like malware.' };
  const model = await ending('anthropic', { type: 'message_delta', delta: { stop_reason: 'refusal', stop_details } });
  expect((await failureOf(model)).message).toContain('content filter: "It looks like malware. (category: cyber)"');
});

const stopped = (stop_reason) => ({ type: 'message_delta', delta: { stop_reason } });
const incomplete = (reason) => ({ type: 'response.incomplete', response: { incomplete_details: { reason } } });
async function ending(provider, event) {
  const { baseUrl } = await startProvider((response) => open(response).end(sse(event)));
  return modelOf({ provider, baseUrl, model: 'new' });
}

test.for([
  ['anthropic', { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }, 'temporary'],
  ['anthropic', stopped('refusal'), 'fatal'],
  ['anthropic', stopped('model_context_window_exceeded'), 'overflow'],
  ['anthropic', { type: 'message_stop' }, 'temporary'],
  ['openai', { type: 'response.failed', response: { error: { code: 'context_length_exceeded' } } }, 'overflow'],
  ['openai', { type: 'error', code: 'insufficient_quota', message: 'Pay' }, 'fatal'],
  ['openai', incomplete('content_filter'), 'fatal'],
])('%s fails after HTTP 200 with %j', async ([provider, event, kind]) => {
  expect((await failureOf(await ending(provider, event))).kind).toBe(kind);
});

test.for([
  ['anthropic', stopped('max_tokens')],
  ['openai', incomplete('max_output_tokens')],
])('%s reaches its output limit', async ([provider, event]) => {
  expect((await ask(await ending(provider, event))).cutOff).toBe(true);
});
