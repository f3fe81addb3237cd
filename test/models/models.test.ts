import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Hono } from 'hono';
import { expect, test } from 'vitest';
import { createModels } from '../../server/models/models.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { ask, failureOf, finish, KEY, modelOf, startProvider, streaming } from './provider.ts';

function create(env = {}, library = undefined) {
  const folder = tempFolder(library && { 'models.json': JSON.stringify(library) });
  const models = createModels({ dataFolder: folder, env });
  const app = new Hono().route('/', models.routes).onError((error, c) => c.json({ error: error.message }, 400));
  const api = async (method, path = '', body = undefined) =>
    (await app.request(`/models${path}`, { method, body: JSON.stringify(body) })).json();
  const saved = () => readFileSync(join(folder, 'models.json'), 'utf8');
  return { models, folder, api, saved, pick: (...wanted) => models.choose(wanted, 'leader') };
}
const local = { baseUrl: 'http://127.0.0.1:1/v1', model: 'local', apiKey: 'key-from-the-file' };
const variable = (name) => `\${${name}}`;

test('with no model, a request says how to connect one', async () => {
  const { models, pick } = create({ OPENAI_API_KEY: KEY, MUSTER_MODEL: ' ' });
  expect(models.describe()).toBeNull();
  expect(await failureOf(pick())).toMatchObject({ kind: 'fatal', message: expect.stringContaining('MUSTER_MODEL') });
});

test('the environment comes before the file, and cannot be saved over', async () => {
  const env = { MUSTER_MODEL: 'big', OPENAI_API_KEY: `${KEY}\n`, MUSTER_CONTEXT_WINDOW: '9000' };
  const { models, pick, api } = create(env, { default: 'a', models: { a: local } });
  expect(models.describe()).toEqual({ baseUrl: 'https://api.openai.com/v1', model: 'big', source: 'environment' });
  expect(pick().contextWindow).toBe(9000);
  expect(models.secrets()).toEqual([KEY, local.apiKey]);
  expect((await api('PUT', '/choices', { default: 'a' })).error).toContain('MUSTER_MODEL');
});

test.for([
  ['OPENAI_BASE_URL', 'localhost:8080'],
  ['OPENAI_API_KEY', 'sk-abc…xyz'],
  ['MUSTER_CONTEXT_WINDOW', '128k'],
  ['MUSTER_CONTEXT_WINDOW', '0'],
  ['MUSTER_SILENCE_TIMEOUT', '-1'],
  ['MUSTER_SILENCE_TIMEOUT', '9999999999'],
])('%s=%s is refused by name', ([name, value]) => {
  expect(() => create({ [name]: value })).toThrow(new RegExp(`^${name} (must|holds)`));
});

test('provider/model and the usual variable give an address, an API, a window and prices', async () => {
  const { api, models } = create({ MUSTER_MODEL: 'anthropic/claude-haiku-4-5', ANTHROPIC_API_KEY: KEY });
  expect((await api('GET')).models).toMatchObject([
    {
      baseUrl: 'https://api.anthropic.com',
      api: 'messages',
      hasKey: true,
      contextWindow: 200_000,
      prices: { input: 1 },
    },
  ]);
  const names = ['anthropic/other', 'ollama/qwen3', 'openai/gpt-5', 'azure/mine', 'sonnet', 'constructor'];
  expect(names.filter(models.knows)).toEqual(['anthropic/other', 'ollama/qwen3']);
  const { providers } = await api('GET', '/providers');
  expect(providers.filter(({ hasKey }) => hasKey).map(({ id }) => id)).toEqual(['anthropic']);
});

test('a key variable goes only to the address that it is meant for', async () => {
  const [home, other] = [await startProvider(streaming(finish())), await startProvider(streaming(finish()))];
  const env = {
    GROQ_API_KEY: KEY,
    GROQ_BASE_URL: home.baseUrl,
    OPENAI_API_KEY: 'sk-for-openai-only',
    MINE: 'my-own-key',
  };
  const elsewhere = { baseUrl: other.baseUrl, model: 'm', contextWindow: 9000 };
  const models = { a: { ...elsewhere, provider: 'groq' }, b: elsewhere, c: { ...elsewhere, apiKey: variable('MINE') } };
  const { pick } = create(env, { models });
  for (const name of ['groq/openai/gpt-oss-120b', 'a', 'b', 'c']) await ask(pick(name));
  expect(home.requests).toMatchObject([
    { headers: { authorization: `Bearer ${KEY}` }, body: { model: 'openai/gpt-oss-120b' } },
  ]);
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([
    undefined,
    undefined,
    'Bearer my-own-key',
  ]);
});

test('at OPENAI_BASE_URL a name with a slash is the model’s own, and OpenAI itself does not get the key', async () => {
  const { model, requests, baseUrl } = await startProvider(streaming(finish()), { MUSTER_MODEL: 'qwen/qwen3' });
  await ask(model);
  expect(requests).toMatchObject([{ url: '/v1/chat/completions', body: { model: 'qwen/qwen3' } }]);
  const models = { real: { baseUrl: 'https://api.openai.com/v1', model: 'gpt-5' } };
  const { api } = create({ OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: KEY }, { models });
  expect((await api('GET')).models[0]).toMatchObject({ hasKey: false, problem: expect.stringContaining('no API key') });
});

test('a saved key is private, outlives an edit, and does not follow its entry to another host', async () => {
  const { api, folder, saved, models } = create({}, { note: 'mine' });
  const view = await api('PUT', '/entry', { name: 'a', entry: local });
  expect(view).toMatchObject({ default: 'a', models: [{ hasKey: true, prices: null, windowKnown: false }] });
  expect(JSON.stringify(view)).not.toContain(local.apiKey);
  expect(readdirSync(folder)).toEqual(['models.json']);
  expect(statSync(join(folder, 'models.json')).mode & 0o777).toBe(0o600);

  const { entry } = view.models[0];
  await api('PUT', '/entry', { name: 'a', entry: { ...entry, contextWindow: 4096 } });
  expect(JSON.parse(saved())).toMatchObject({ note: 'mine', models: { a: { ...local, contextWindow: 4096 } } });
  await api('PUT', '/entry', { name: 'a', entry: { ...entry, baseUrl: 'http://127.0.0.1:2/v1' } });
  expect(saved()).not.toContain(local.apiKey);
  expect(models.secrets()).toEqual([local.apiKey]);
});

test('defaults and aliases choose models, and go with the entry that they name', async () => {
  const { api, models, pick } = create({}, { default: 'a', models: { a: local, b: local } });
  expect(models.choose(['local'], 'member')).toBe(pick('a'));
  await api('PUT', '/choices', { memberDefault: 'fast', aliases: { fast: 'b' }, fallbacks: { a: ['fast'] } });
  expect([pick(), pick(undefined, 'opus', 'fast'), models.choose(['opus'], 'member')].map(({ name }) => name)).toEqual([
    'a',
    'b',
    'b',
  ]);
  expect((await api('PUT', '/choices', { aliases: { fast: 'gone' } })).error).toContain('aliases.fast must be');
  const { memberDefault, aliases, fallbacks } = await api('DELETE', '/entry?name=b');
  expect([memberDefault, aliases, fallbacks]).toEqual([undefined, {}, { a: [] }]);
});

test('an edit of the file applies without a restart, and an unset variable is named', async () => {
  const { folder, pick } = create();
  const library = { default: 'a', models: { a: { ...local, apiKey: variable('UNSET') } } };
  writeFiles(folder, { 'models.json': `\uFEFF${JSON.stringify(library)}\r\n` });
  await expect.poll(() => pick().name).toBe('a');
  expect((await failureOf(pick())).message).toContain('UNSET, which is not set');
});

test.for([
  ['{\n"models": {}\n"default": "a"}', 'line 3 is not valid JSON'],
  [`{"apiKey": ${KEY}}`, 'need straight double quotes'],
  ['{"default": "gone", "models": {}}', 'default must be one of'],
  ['{"models": {"a": {"model": "a"}}}', 'models.a.baseUrl'],
])('a broken file is named with its cause, changes nothing and is never overwritten: %j', async ([text, cause]) => {
  const { folder, api, saved, pick } = create({}, { default: 'a', models: { a: local } });
  writeFiles(folder, { 'models.json': text });
  expect(() => createModels({ dataFolder: folder, env: {} })).toThrow(join(folder, 'models.json'));
  expect((await api('GET')).problem).toContain(cause);
  expect((await api('PUT', '/entry', { name: 'b', entry: local })).error).toContain(cause);
  expect([saved(), pick().name]).toEqual([text, 'a']);
});

test.for(['/test', '/offered'])('a failed %s does not show the key that was tried', async (path) => {
  const { baseUrl } = await startProvider((response, { headers }) =>
    response.writeHead(401).end(headers.authorization),
  );
  const outcome = await create().api('POST', path, { entry: { baseUrl, model: 'small', apiKey: KEY } });
  expect(JSON.stringify(outcome)).not.toContain(KEY);
  expect(outcome).toMatchObject({ ok: false, message: expect.stringContaining('"Bearer [redacted secret]"') });
});

test('a list that is not found blames the base URL, since no model was named', async () => {
  const { baseUrl } = await startProvider((response) => response.writeHead(404).end());
  const { message } = await create().api('POST', '/offered', { entry: { baseUrl } });
  expect(message).toContain('Check the base URL, which usually ends in /v1.');
});

test.for([
  ['gemini', '/v1/models'],
  ['anthropic', '/v1/models?limit=1000'],
])('%s lists its models', async ([provider, url]) => {
  const { baseUrl, requests } = await startProvider((response) =>
    response.end('{"data":[{"id":"models/gemini-3"},{"id":"a"}]}'),
  );
  expect(await create().api('POST', '/offered', { entry: { provider, baseUrl } })).toEqual({
    ok: true,
    models: ['a', 'gemini-3'],
  });
  expect(requests[0].url).toBe(url);
  expect(requests[0].headers.authorization).toBeUndefined();
});

const AZURE = 'https://shop.openai.azure.com';
test.for([
  ['azure', AZURE, `${AZURE}/openai/v1`],
  [undefined, `${AZURE}/openai/deployments/mine/chat/completions?api-version=2025-01-01-preview`, `${AZURE}/openai/v1`],
  ['azure', `${AZURE}/openai/responses?api-version=2025-04-01-preview`, `${AZURE}/openai/v1`],
  ['azure', 'https://shop.services.ai.azure.com/api/projects/one', 'https://shop.services.ai.azure.com/openai/v1'],
  ['azure', 'https://gateway.example/', 'https://gateway.example/openai/v1'],
  ['azure', 'https://gateway.example/openai/deployments/mine?api-version=1'],
  ['anthropic', 'https://shop.services.ai.azure.com/anthropic'],
  [undefined, 'http://localhost:11434', 'http://localhost:11434/v1'],
  ['lmstudio', 'http://192.168.1.9:1234/', 'http://192.168.1.9:1234/v1'],
  [undefined, 'https://openrouter.ai/api', 'https://openrouter.ai/api/v1'],
  [
    'gemini',
    'https://generativelanguage.googleapis.com/v1beta',
    'https://generativelanguage.googleapis.com/v1beta/openai',
  ],
  ['glm', 'https://api.z.ai/api/coding/paas/v4'],
  ['openai', 'https://gateway.example'],
])('for %s, the pasted address %s leads to its API', async ([provider, baseUrl, root = baseUrl]) => {
  const { api, models } = create();
  await api('PUT', '/entry', { name: 'a', entry: { provider, baseUrl, model: 'mine' } });
  expect(models.endpointOf('a').baseUrl).toBe(root);
});

test.for([
  ['anthropic', { id: 'new-20270101', max_input_tokens: 1_000_000 }],
  ['openrouter', { id: 'new', context_length: 1_000_000 }],
  ['groq', { id: 'new', context_window: 1_000_000 }],
  ['mistral', { id: 'new', max_context_length: 1_000_000 }],
  ['vllm', { id: 'new', max_model_len: 1_000_000 }],
])('a window that only %s’s own list gives is used, also after a restart', async ([provider, listed]) => {
  const { baseUrl } = await startProvider((response, { body }) =>
    body
      ? streaming(finish())(response)
      : response.end(JSON.stringify({ data: [{ id: 'old', context_length: 9 }, listed] })),
  );
  const { pick, folder } = create(
    {},
    { default: 'a', models: { a: { provider, baseUrl, model: 'new', quirks: { api: 'chat' } } } },
  );
  expect(pick().contextWindow).toBe(128_000);
  await ask(pick());
  await expect.poll(() => pick().contextWindow).toBe(1_000_000);
  expect(createModels({ dataFolder: folder, env: {} }).choose([], 'leader').contextWindow).toBe(1_000_000);
});

test.for([
  ['ollama', '/api/ps', { models: [{ name: 'qwen3:latest', model: 'qwen3:latest', context_length: 8192 }] }],
  ['lmstudio', '/api/v0/models', { data: [{ id: 'qwen3', max_context_length: 40_960, loaded_context_length: 8192 }] }],
])('the window is the one with which %s has loaded the model', async ([provider, path, list]) => {
  const { baseUrl } = await startProvider((response, { url, body }) =>
    body ? streaming(finish())(response) : response.end(JSON.stringify(url === path ? list : {})),
  );
  const model = modelOf({ provider, baseUrl, model: 'qwen3' });
  await ask(model);
  await expect.poll(() => model.contextWindow).toBe(8192);
});

test('an entry with every quirk of release f39a096 opens as it was written', () => {
  const quirks = {
    api: 'chat',
    extra: { top_k: 20 },
    thinking: { enable_thinking: true },
    fast: { enable_thinking: false },
    rename: { max_tokens: 'max_completion_tokens' },
    replay: 'never',
    requires: 'reasoning_content',
    startsInThought: true,
    forcesTools: 'never',
    callIds: 'nine',
    repliesAfterTools: true,
    cache: 'marks',
    images: false,
    maxTools: 20,
  };
  const baseUrl = 'https://llm.example.com/v1';
  const entry = { provider: 'vllm', baseUrl, apiKey: KEY, model: 'r1', contextWindow: 9000, quirks };
  expect(modelOf(entry)).toMatchObject({ entry, contextWindow: 9000, endpoint: { baseUrl, apiKey: KEY, quirks } });
});
