import { expect, test } from 'vitest';
import { z } from 'zod';
import { startMuster } from '../support/muster.ts';
import { ask, failureOf, finish, HELLO, modelOf, open, sse, startProvider } from './provider.ts';
import { startFake } from './providers/fake.ts';
import { toolsOf } from './providers/odd-schemas.ts';

const tools = [{ name: 'look', description: 'Looks.', parameters: z.strictObject({ times: z.int().default(1) }) }];
const ENDINGS = {
  completions: finish(),
  responses: { type: 'response.completed', response: {} },
  messages: { type: 'message_delta', delta: { stop_reason: 'end_turn' } },
};

/** A provider that refuses each request for which `refusal` gives an error, and the model of `entry` there. */
async function refusing(refusal, entry) {
  const { baseUrl, requests } = await startProvider((response, { url, text }) => {
    const error = refusal(text);
    if (error) response.writeHead(400).end(JSON.stringify({ error }));
    else open(response).end(sse(ENDINGS[url.split('/').at(-1)]));
  });
  return { requests, model: modelOf({ baseUrl, model: 'new', contextWindow: 9000, ...entry }) };
}

const claude = { provider: 'anthropic', model: 'claude-sonnet-5-5' };
const replied = { messages: [...HELLO.messages, { role: 'assistant', text: 'Hi', calls: [] }, ...HELLO.messages] };
const mistralSays = (field) => ({ detail: [{ type: 'extra_forbidden', loc: ['body', field], msg: 'Extra inputs' }] });

test.for([
  ['stream_options', 'Unrecognized request argument supplied: stream_options', {}],
  ['stream_options', mistralSays('stream_options'), {}],
  ['prompt_cache_key', "Unknown parameter: 'prompt_cache_key'.", { provider: 'azure' }],
  [
    'include',
    { message: 'Encrypted content is not supported with this model.', param: 'include' },
    { provider: 'openai' },
  ],
  [
    'summary',
    { message: 'Your organization must be verified to generate reasoning summaries.', param: 'reasoning.summary' },
    { provider: 'openai' },
    { thinking: 'thinking' },
    '"effort":"high"',
  ],
  ['eager_input_streaming', 'tools.0.custom.eager_input_streaming: Extra inputs are not permitted', claude],
  ['display', 'thinking.adaptive.display: Extra inputs are not permitted', claude, {}, '"type":"adaptive"'],
  ['128000', 'max_tokens: 128000 > 64000, which is the maximum allowed', claude, {}, '"max_tokens":64000'],
  [
    'additionalProperties',
    `Unknown name "additionalProperties" at 'tools[0].function_declarations[0]'`,
    {},
    {},
    '"default"',
  ],
  [
    'temperature',
    "Unsupported value: 'temperature' does not support 0.2.",
    {},
    { sampling: { seed: 7, temperature: 0.2 } },
    '"seed"',
  ],
  [
    'max_tokens',
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    {},
    { sampling: { max_tokens: 77 } },
    '"max_completion_tokens":77',
  ],
  ['reasoning_content', "'messages.2' : property 'reasoning_content' is unsupported", { provider: 'kimi' }, replied],
])('a refused %s is left out from then on, case %#', async ([name, said, entry, fields, kept = '"look"']) => {
  const error = said.message ? said : { message: said };
  const { model, requests } = await refusing((text) => new RegExp(`[":]${name}[",]`).test(text) && error, entry);
  const request = { ...HELLO, tools, cacheKey: 'key', ...fields };
  expect((await ask(model, request)).warning).toMatch(/^Muster now .*this model said/);
  expect((await ask(model, request)).warning).toBeUndefined();
  expect(requests).toHaveLength(3);
  expect(requests[2].text).toContain(kept);
});

test('DeepSeek behind a gateway gets the field that it misses', async () => {
  const message = 'The `reasoning_content` in the thinking mode must be passed back to the API.';
  const { model } = await refusing((text) => !text.includes('reasoning_content') && { message });
  expect((await ask(model, { ...HELLO, ...replied })).warning).toContain('sends reasoning_content');
});

test('a server that cannot read a value with no type is given one', async () => {
  const message = "JSON Schema not supported: could not understand the instance `{'description': 'Any.'}`";
  const { model } = await refusing((text) => text.includes('{"description":"Any."}') && { message });
  const request = { ...HELLO, tools: toolsOf({ set: { properties: { value: { description: 'Any.' } } } }) };
  expect((await ask(model, request)).warning).toContain('gives every value in a schema a type');
});

test('Gemini gets a role’s own effort in place of the request to show its thinking', async () => {
  const { entry, requests } = await startFake('gemini', { '*': () => ({ text: 'Hi.' }) }, { mayRefuse: true });
  await ask(modelOf(entry), { ...HELLO, thinking: 'thinking', sampling: { reasoning_effort: 'medium' } });
  expect(requests.at(-1).body.reasoning_effort).toBe('medium');
});

test('a value that one thinking mode cannot have leaves the other mode as it is', async () => {
  const error = { message: "Unsupported value: 'reasoning_effort' does not support 'low' with this model." };
  const { model, requests } = await refusing((text) => text.includes('"low"') && error, {
    provider: 'groq',
    model: 'gpt-oss',
  });
  for (const thinking of ['fast', 'thinking']) await ask(model, { ...HELLO, thinking });
  expect(requests.map(({ body }) => body.reasoning_effort)).toEqual(['low', undefined, 'high']);
});

test.for([
  ['a value out of range', 'temperature: must be at most 1', {}, 1],
  ['a field that the user’s own quirks add', 'Unknown parameter: zdr', { quirks: { extra: { zdr: true } } }, 1],
  ['a refusal that the remedy does not end', 'This model does not support tools, or a temperature', {}, 2],
])('%s is reported, and nothing is remembered', async ([, message, entry, count]) => {
  const { model, requests } = await refusing(() => ({ message }), entry);
  expect((await failureOf(model, { ...HELLO, sampling: { temperature: 3 } })).message).toContain(message);
  expect(requests).toHaveLength(count);
  expect(model.remedies).toEqual([]);
});

test.for([
  [
    claude,
    [{ type: 'thinking', thinking: '', signature: 'stale' }],
    'messages.1.content.0: Invalid `signature` in `thinking` block',
  ],
  [
    { provider: 'openai' },
    [{ type: 'reasoning', encrypted_content: 'stale' }],
    'The encrypted content gAAA could not be verified.',
  ],
])('reasoning that %j no longer accepts is not sent again', async ([entry, data, message]) => {
  const quirks = { replay: 'always' };
  const { model, requests } = await refusing((text) => text.includes('stale') && { message }, { ...entry, quirks });
  const {
    baseUrl,
    model: name,
    quirks: { api },
  } = model.endpoint;
  const replay = { for: `${api} ${baseUrl} ${name}`, data };
  const request = { ...HELLO, messages: replied.messages.with(1, { ...replied.messages[1], replay }) };
  expect((await ask(model, request)).warning).toContain('not sent its earlier reasoning');
  await ask(model, request);
  expect(requests.map(({ text }) => text.includes('stale'))).toEqual([true, false, false]);
});

test('one role’s wrong value of a field does not take the field from other roles', async () => {
  const message = "Unsupported value: 'verbosity' does not support 'max'. Supported values are: 'low' and 'high'.";
  const { model, requests } = await refusing((text) => text.includes('"max"') && { message });
  expect((await failureOf(model, { ...HELLO, sampling: { verbosity: 'max' } })).message).toContain(message);
  await ask(model, { ...HELLO, sampling: { verbosity: 'low' } });
  expect(requests.at(-1).body.verbosity).toBe('low');
});

test('images stay in the history if leaving them out did not end the refusal', async () => {
  let error = { message: 'model "llama-vision" not found, try pulling it first' };
  const { model, requests } = await refusing(() => error);
  const images = [{ mediaType: 'image/png', data: 'AAAA' }];
  const request = { ...HELLO, messages: [{ role: 'user', text: 'What is this?', images }] };
  await failureOf(model, request);
  error = undefined;
  await ask(model, request);
  expect(requests.at(-1).text).toContain('base64,AAAA');
});

test('what a model refused is shown, outlasts a restart, and can be forgotten', async () => {
  const leader = ({ body }) =>
    body.stream_options ? { status: 400, error: 'Unknown field: stream_options' } : 'Fine.';
  const muster = await startMuster({ script: { leader } });
  async function turn() {
    const team = await muster.create();
    await team.send('Go');
    return (await team.event('round.finished', { text: 'Fine.' })).warning;
  }
  const learned = async (path, method) => (await (await muster.api(path, { method })).json()).models[0].learned;

  expect(await turn()).toContain('leaves out stream_options');
  await muster.restart();
  expect(await turn()).toBeUndefined();
  expect(muster.model.requests).toHaveLength(3);
  expect(await learned('/models')).toEqual(['leaves out stream_options']);
  expect(await learned('/models/learned?name=scripted', 'DELETE')).toBeUndefined();
  expect(await turn()).toContain('leaves out stream_options');
});
