import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Output } from '../../server/models/reply/output.ts';
import { ask, delta, finish, HELLO, KEY, replyTo, startProvider, streaming } from './provider.ts';

/** Checks what viewers get of `text`, however it is cut into chunks. */
function howeverCut(text, check, startsInThought = false) {
  const cuts = fc.uniqueArray(fc.nat(text.length), { maxLength: 30 });
  const property = fc.property(cuts, (places) => {
    const seen = { text: '', reasoning: '' };
    const output = new Output(startsInThought, [KEY], (channel, piece) => {
      seen[channel] += piece;
    });
    for (const [index, start] of [0, ...places.sort((a, b) => a - b)].entries()) {
      output.text += text.slice(start, places[index]);
      output.flush();
    }
    output.end();
    check(seen);
  });
  fc.assert(property, { seed: 1 });
}

test.for([
  ['\n<think>a < b</think>\n\nYes.', 'a < b', 'Yes.'],
  ['<think>Cut off </th', 'Cut off </th', ''],
  ['Write <think> and </think>.', '', 'Write <think> and </think>.'],
  [' <th', '', ' <th'],
  ['Hm.</think> Yes.', 'Hm.', 'Yes.', true],
  ['Keys begin sk-test-01 or sk', '', 'Keys begin sk-test-01 or sk'],
])('%j', ([written, reasoning, text, inside]) =>
  howeverCut(written, (seen) => expect(seen).toEqual({ reasoning, text }), inside),
);

test('of a key that a model repeats, four characters show at most', () =>
  howeverCut(`<think>${KEY}</think>It is s${KEY}${KEY}!`, ({ text, reasoning }) => {
    expect(reasoning).toMatch(/^.{0,4}\[redacted secret\]$/);
    expect(text).toMatch(/^It is s(.{0,4}\[redacted secret\]){2}!$/);
  }));

test('a key is in no call and no stored reasoning', async () => {
  const call = { id: 'a', function: { name: 'write', arguments: JSON.stringify({ text: KEY }) } };
  const reply = await replyTo(delta({ reasoning_content: KEY, tool_calls: [call] }), finish());
  expect(reply.calls[0].arguments).toBe('{"text":"[redacted secret]"}');
  expect(JSON.stringify(reply)).not.toContain(KEY);
});

test('a server that drops part of a request is found out by its count', async () => {
  const counts = [3000, 4096, 4096, 4096];
  const { model } = await startProvider((response) =>
    streaming(finish(), { usage: { prompt_tokens: counts.shift() } })(response),
  );
  const messages = [...HELLO.messages];
  const warnings = [];
  for (let round = 0; round < 3; round++) {
    warnings.push((await ask(model, { ...HELLO, messages })).warning);
    messages.push({ role: 'assistant', text: 'Yes.', calls: [] }, { role: 'user', text: 'More.' });
  }
  warnings.push((await ask(model, { ...HELLO, messages: [{ role: 'user', text: 'word '.repeat(20_000) }] })).warning);
  const warning = expect.stringContaining('only 4,096 tokens');
  expect(warnings).toEqual([undefined, undefined, warning, warning]);
});
