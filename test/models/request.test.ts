import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { ask, finish, HELLO, KEY, modelsFor, startProvider, streaming } from './provider.ts';

const provider = (env) => startProvider(streaming(finish()), env);
const parameters = z.object({
  path: z.string().max(10_000).regex(/\d/).describe('The file.'),
  limit: z.int().min(1).default(10),
  offset: z.int().optional(),
  pattern: z.string().optional(),
});
const tools = [
  { name: 'read', description: 'Reads.', parameters },
  { name: 'status', description: 'Looks.', parameters: z.object({}) },
];

test('each request extends the one before, byte for byte, on the same socket', async () => {
  const { model, requests } = await provider();
  const messages = [
    { role: 'user', text: 'Hello "世界"' },
    {
      role: 'assistant',
      text: '',
      calls: [{ providerId: 'functions.read:0', tool: 'read', arguments: '{"path":"1"}' }],
    },
    { role: 'tool', providerId: 'functions.read:0', text: 'one\ntwo' },
    { role: 'assistant', text: 'Done.', calls: [] },
  ];
  for (const length of [1, 3, 4]) await ask(model, { system: 'Be brief.', tools, messages: messages.slice(0, length) });

  const [first, second, third] = requests;
  expect(second.text.startsWith(first.text.slice(0, -2))).toBe(true);
  expect(third.text.startsWith(second.text.slice(0, -2))).toBe(true);
  expect(third.socket).toBe(first.socket);
  expect(third.url).toBe('/v1/chat/completions');
  expect(third.headers).toMatchObject({ authorization: `Bearer ${KEY}`, 'content-type': 'application/json' });
  expect(third.body.messages).toEqual([
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'Hello "世界"' },
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id: 'functions.read:0', type: 'function', function: { name: 'read', arguments: '{"path":"1"}' } }],
    },
    { role: 'tool', tool_call_id: 'functions.read:0', content: 'one\ntwo' },
    { role: 'assistant', content: 'Done.' },
  ]);
});

test('tool schemas hold nothing that a provider refuses', async () => {
  const { model, requests } = await provider();
  await ask(model, { ...HELLO, tools });
  expect(requests[0].body.tools.map((tool) => tool.function.parameters)).toEqual([
    {
      type: 'object',
      properties: {
        path: { type: 'string', description: 'The file.' },
        limit: { type: 'integer', minimum: 1, default: 10 },
        offset: { type: 'integer' },
        pattern: { type: 'string' },
      },
      required: ['path'],
    },
    { type: 'object', properties: {} },
  ]);
});

test('a history is sent without half characters, which providers refuse', async () => {
  const { model, requests } = await provider();
  const messages = [
    { role: 'user', text: 'Half \uD83D' },
    { role: 'assistant', text: 'Reading.', calls: [{ providerId: 'a', tool: 'read', arguments: '{}' }] },
  ];
  await ask(model, { ...HELLO, messages });
  expect(requests[0].body).toEqual({
    model: 'small',
    stream: true,
    stream_options: { include_usage: true },
    messages: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Half \uFFFD' },
      {
        role: 'assistant',
        content: 'Reading.',
        tool_calls: [{ id: 'a', type: 'function', function: { name: 'read', arguments: '{}' } }],
      },
    ],
  });
});

test.for([
  ['/', ''],
  ['/chat/completions', ''],
  ['?api-version=1', '?api-version=1'],
])('a base URL may end in %s', async ([ending, query]) => {
  const { baseUrl, requests } = await provider();
  await ask(modelsFor(baseUrl + ending).choose([], 'leader'));
  expect(requests[0].url).toBe(`/v1/chat/completions${query}`);
});

test('a model without a key is sent nothing from the environment', async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['OPENAI_API_KEY', 'OPENAI_ADMIN_KEY', 'OPENAI_ORG_ID', 'OPENAI_PROJECT_ID'])
    vi.stubEnv(name, 'private');
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'api-key: private');
  const { model, requests } = await provider({ OPENAI_API_KEY: '' });
  await ask(model);
  expect(requests[0].headers.authorization).toBeUndefined();
  expect(JSON.stringify(requests[0].headers)).not.toContain('private');
});
