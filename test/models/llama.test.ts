import { expect, test } from 'vitest';
import { z } from 'zod';
import { startLlamaServer } from './llama-server.ts';
import { ask, failureOf, HELLO, modelOf, modelsFor } from './provider.ts';
import { ODD_SCHEMAS, toolsOf } from './providers/odd-schemas.ts';

const tiny = async (context, options) =>
  modelsFor(await startLlamaServer(context, options), { MUSTER_MODEL: 'tiny', OPENAI_API_KEY: '' }).choose(
    [],
    'leader',
  );

const SENTENCE = /^\S+ \S+ \S+ \S+ .+\.$/;

test('llama.cpp streams reasoning and text, and counts tokens', async (context) => {
  const reply = await ask(await tiny(context, { reasoning: true }));
  expect(reply.reasoning).toMatch(/weigh|check|plan/);
  expect(reply.text).toMatch(SENTENCE);
  expect(reply.usage.input).toBeGreaterThan(20);
  expect(reply.usage.output).toBeGreaterThan(5);
});

test('llama.cpp calls a tool, takes its result and finds the history in its cache', async (context) => {
  const model = await tiny(context, { slots: 1 });
  const parameters = z.object({ path: z.string().max(10_000).regex(/\w/), limit: z.int().optional() });
  const request = { ...HELLO, tools: [{ name: 'read_file', description: 'Reads a file.', parameters }] };
  // About half of this model's replies call a tool.
  let reply = await ask(model, request);
  for (let tries = 0; tries < 50 && (reply.cutOff || !reply.calls.length); tries++) reply = await ask(model, request);
  expect(reply.calls[0].tool).toBe('read_file');
  expect(JSON.parse(reply.calls[0].arguments).path).toBeTypeOf('string');
  expect(reply.tool).toMatch(/^read_file \{/);

  const results = reply.calls.map(({ providerId }) => ({ role: 'tool', providerId, text: 'Half an emoji: \uD83D' }));
  const messages = [...HELLO.messages, { role: 'assistant', text: reply.text, calls: reply.calls }, ...results];
  const next = await ask(model, { ...request, messages });
  expect(next.usage.cached).toBeGreaterThan(reply.usage.input * 0.9);
});

test('llama.cpp refuses a request that is too long', async (context) => {
  const model = await tiny(context, { contextWindow: 1024 });
  const error = await failureOf(model, { ...HELLO, messages: [{ role: 'user', text: 'word '.repeat(1000) }] });
  expect(error).toMatchObject({ kind: 'overflow', details: { refused: true } });
  expect(error.message).toContain('exceeds the available context size');
});

test('llama.cpp loses no request of six agents, though it closes idle sockets', async (context) => {
  const model = await tiny(context);
  const agent = async () => {
    for (let round = 0; round < 25; round++) expect((await ask(model)).text).toMatch(SENTENCE);
  };
  await Promise.all(Array.from({ length: 6 }, agent));
});

test('llama.cpp states its window', async (context) => {
  const baseUrl = await startLlamaServer(context, { contextWindow: 4096, slots: 2 });
  const model = modelOf({ provider: 'llamacpp', baseUrl: new URL(baseUrl).origin, model: 'any' });
  await ask(model);
  await expect.poll(() => model.contextWindow).toBe(4096);
});

test('llama.cpp with one slot answers requests that queue for longer than a silence may last', async (context) => {
  const baseUrl = await startLlamaServer(context, { contextWindow: 4096, slots: 1 });
  const quirks = { extra: { ignore_eos: true, max_tokens: 1000 } };
  const model = modelOf({ provider: 'llamacpp', baseUrl, model: 'tiny', quirks }, { MUSTER_SILENCE_TIMEOUT: '1' });
  const replies = await Promise.all(Array.from({ length: 6 }, () => ask(model)));
  expect(replies.map(({ usage }) => usage.output)).toEqual(Array(6).fill(1000));
});

test('llama.cpp builds a grammar from odd MCP schemas', async (context) => {
  const request = { ...HELLO, tools: toolsOf(ODD_SCHEMAS), sampling: { tool_choice: 'required' } };
  const { tool } = await ask(await tiny(context, { slots: 1 }), request);
  expect(Object.keys(ODD_SCHEMAS)).toContain(tool.split(' ')[0]);
});
