import { expect, test } from 'vitest';
import { delta, finish, replyTo } from './provider.ts';

const part = (index, id, name, text) => delta({ tool_calls: [{ index, id, function: { name, arguments: text } }] });
const call = (providerId, tool, text) => ({ providerId, tool, arguments: text });
const generated = expect.stringMatching(/^[A-Za-z0-9]{9}$/);
const none = undefined;
const [X, Y] = ['{"x":1}', '{"y":2}'];
const two = [call('a', 'read', X), call('b', 'read', Y)];

test.for([
  ['the usual form', [part(0, 'a', 'read', ''), part(0, none, none, X), part(1, 'b', 'read', Y)], two],
  ['no index', [part(none, 'a', 'read', '{"x"'), part(none, none, none, ':1}'), part(none, 'b', 'read', Y)], two],
  ['no index, by id', [part(none, 'a', 'read', ''), part(none, 'b', 'read', Y), part(none, 'a', none, X)], two],
  ['index always 0', [part(0, 'a', 'read', X), part(0, 'b', 'read', ''), part(0, none, none, Y)], two],
  ['index from 1', [part(1, 'a', 'read', X), part(2, 'b', 'read', Y)], two],
  ['interleaved', [part(0, 'a', 'read', ''), part(1, 'b', 'read', Y), part(0, null, null, X)], two],
  ['empty id and name later', [part(0, 'a', 'read', '{"x"'), part(0, '', '', ':1}')], [two[0]]],
  ['name repeated', [part(0, 'a', 'read', '{"x"'), part(0, 'a', 'read', ':1}'), part(0, 'a', 'read', '')], [two[0]]],
  ['name after id', [part(0, 'a', none, '{"x"'), part(0, none, 'read', ':1}')], [two[0]]],
  ['id changes mid-call', [part(0, 'a', 'read', '{"x"'), part(0, 'z', none, ':1}')], [two[0]]],
  ['arguments as an object', [part(0, 'a', 'read', { x: 1 })], [two[0]]],
  ['empty arguments', [part(0, 'a', 'status', '')], [call('a', 'status', '{}')]],
  ['repeated id', [part(0, 'a', 'read', X), part(1, 'a', 'read', Y)], [two[0], call(generated, 'read', Y)]],
  [
    'whole calls without ids',
    [part(0, none, 'read', X), part(0, none, 'read', Y)],
    [call(generated, 'read', X), call(generated, 'read', Y)],
  ],
])('tool calls: %s', async ([, chunks, calls]) => {
  // Gemini says `stop` despite calls.
  expect(await replyTo(...chunks, finish('stop'))).toMatchObject({ calls, cutOff: false });
});

test('viewers see each call on a line of its own', async () => {
  const chunks = [part(0, 'a', 'read', '{\n'), part(0, none, none, '"x":1}'), part(1, 'b', 'write', Y)];
  expect((await replyTo(...chunks, finish('tool_calls'))).tool).toBe('read { "x":1}\nwrite {"y":2}');
});

test('the output limit inside a call marks the reply as cut off', async () => {
  expect((await replyTo(part(0, 'a', 'write', '{"x'), finish('length'))).cutOff).toBe(true);
});

test('a call without a name is worth another attempt', async () => {
  await expect(replyTo(part(0, 'a', none, X), finish())).rejects.toMatchObject({ kind: 'temporary' });
});

test.for([
  { reasoning_content: 'Hm.', content: 'Yes.' },
  { reasoning: 'Hm.', content: 'Yes.', tool_calls: null },
  { reasoning: 'Hm.', reasoning_content: 'Hm.', content: null, refusal: 'Yes.' },
  {
    content: [
      { type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] },
      { type: 'text', text: 'Yes.' },
    ],
  },
])('reasoning and text are told apart in %j', async (fields) => {
  const reply = await replyTo({ choices: [] }, { choices: [{}] }, delta(fields), finish());
  expect(reply).toMatchObject({ reasoning: 'Hm.', text: 'Yes.', calls: [] });
});

const counts = { prompt_tokens: 100, completion_tokens: 7 };
const usage = (cached, output = 7) => ({ input: 100, cached, output, estimated: false });

test.for([
  ['OpenAI', { choices: [], usage: { ...counts, prompt_tokens_details: { cached_tokens: 60 } } }, usage(60)],
  ['DeepSeek', { usage: { ...counts, prompt_cache_hit_tokens: 60 } }, usage(60)],
  ['Kimi', { choices: [{ usage: { ...counts, cached_tokens: 60 } }] }, usage(60)],
  ['reasoning only in the total', { usage: { ...counts, total_tokens: 150 } }, usage(0, 50)],
  ['zeros', { usage: { prompt_tokens: 0, completion_tokens: 0 } }, undefined],
  ['none', { usage: null }, undefined],
])('usage: %s', async ([, chunk, expected]) => {
  expect((await replyTo(finish(), chunk)).usage).toEqual(expected);
});
