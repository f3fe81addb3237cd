import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { repairCall } from '../../../server/team/calls/repair.ts';
import { callsInText } from '../../../server/team/calls/text-calls.ts';
import { FORMS } from './text-forms.ts';

const parameters = z.object({
  old_text: z.string().optional(),
  count: z.int().optional(),
  names: z.array(z.string()).optional(),
  level: z.enum(['low', 'high']).optional(),
  rows: z.array(z.object({ on: z.boolean() })).optional(),
});
const jsonSchema = {
  type: 'object',
  properties: { filter: { $ref: '#/$defs/filter' }, either: { type: ['string', 'number'] }, anything: {} },
  $defs: { filter: { type: 'object', properties: { year: { anyOf: [{ type: 'integer' }, { type: 'null' }] } } } },
};
const tools = [
  { name: 'own', parameters },
  { name: 'remote', jsonSchema },
  ...['a_b', 'a-b'].map((name) => ({ name, parameters })),
];
const repaired = (tool, args) => repairCall(tools, { tool, arguments: args }).arguments;
const inText = (text) => callsInText({ text, reasoning: '' }, { tools, messages: [] });

test.for([
  ['own', '{"oldText": 42, "level": "High"}', { old_text: '42', level: 'high' }],
  ['own', '{"names": "[\\"a\\"]", "count": ""}', { names: ['a'] }],
  ['own', '{"names": "a", "level": null}', { names: ['a'] }],
  ['own', '{"rows": ["{\\"on\\": \\"False\\"}"]}', { rows: [{ on: false }] }],
  ['own', '{"old_text": "one,}\ntwo",}', { old_text: 'one,}\ntwo' }],
  ['remote', '{"filter": "{\\"year\\": \\"1999\\"}"}', { filter: { year: 1999 } }],
])('%s %s is repaired', ([tool, args, meant]) => {
  expect(JSON.parse(repaired(tool, args))).toEqual(meant);
});

test.for([
  ['own', '{"old_text": "cut sho'],
  ['own', '{"old_text": 1.0}'],
  ['own', '{"old_text": {"a": 1}}'],
  ['own', '{"old_text": "a", "oldText": "b"}'],
  ['own', '{"names": "a, b"}'],
  ['own', '{"count": "9007199254740993"}'],
  ['own', '{"count": "ten"}'],
  ['remote', '{"either": "1", "anything": "true", "unknown": null, "filter": {"year": null}}'],
  ['AB', '{"count": "1"}'],
])('%s %s is left as it is', ([tool, args]) => {
  expect(repaired(tool, args)).toBe(args);
});

test('valid arguments are never changed, and any text comes whole through a call in text', () => {
  const tricky = fc.constantFrom('null', 'false', '130', '{"a":1}', '[1,]', '', '</tool_call>', '"', '\\', '\n');
  const text = fc.array(fc.oneof(tricky, fc.string()), { maxLength: 3 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, fc.constantFrom(...Object.values(FORMS)), (value, form) => {
      const args = JSON.stringify({ old_text: value, names: [value] }, null, 1);
      expect(repaired('own', args)).toBe(args);
      expect(JSON.parse(inText(form('own', { old_text: value }))[0].arguments)).toEqual({ old_text: value });
    }),
    { seed: 1, numRuns: 1000 },
  );
});

const CALL = FORMS.hermes('own', { count: 1 });
const BARE = FORMS.bare('own', { count: 1 });

test.for([
  `Use \`${CALL.replaceAll('\n', '')}\``,
  `For example:\n~~~xml\n${CALL}\n~~~\nThat is all.`,
  `It says:\n> ${CALL.replaceAll('\n', '\n> ')}`,
  'The server must parse the <tool_call> tag.',
  '{"name": "Ada", "arguments": ["for", "against"]}',
  '{"name": "own", "description": "A tool", "parameters": {}}',
  '[]',
  'own',
])('%s is only words', (text) => {
  expect(inText(text)).toBeUndefined();
});

test.for([
  ...Object.values(FORMS).map((form) => `Like so:\n${form('own', { count: 1 })}`),
  `I will count.${CALL}`,
  `${CALL}\nI have counted.`,
  `\`\`\`json\n${BARE}\n\`\`\``,
  '<function=own><parameter=old_text>a<parameter=count>1</parameter></function>',
  '<|channel|>commentary to=functions.own <|constrain|>json<|message|>{}',
  '<|tool_call>call:own{count:1}<tool_call|>',
])('%s is unclear', (text) => {
  expect(inText(text)).toBe('unclear');
});

test('no form runs once the agent has read it, even escaped', () => {
  for (const form of Object.values(FORMS)) {
    const text = form('own', { count: 1 });
    for (const read of [text, JSON.stringify(text), text.replaceAll('<', '&lt;').replaceAll('"', '&quot;')])
      expect(callsInText({ text, reasoning: '' }, { tools, messages: [{ role: 'tool', text: read }] })).toBe('unclear');
  }
});
