import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quirksOf } from '../../server/models/library/quirks.ts';
import { toolSchema } from '../../server/models/request/tool-schema.ts';
import { ODD_SCHEMAS } from './providers/odd-schemas.ts';
import { claudeSchemas, geminiSchemas, kimiSchemas } from './providers/schema-refusals.ts';

const shownTo = (provider, jsonSchema) => toolSchema({ jsonSchema }, quirksOf(provider, 'model'));

test('a choice at the root keeps what every choice requires, and each value of what tells them apart', () => {
  expect(shownTo('openai', ODD_SCHEMAS.choice)).toEqual({
    type: 'object',
    description: 'Give title, or number.',
    properties: {
      repo: { type: 'string' },
      action: { type: 'string', enum: ['open', 'close'] },
      title: { type: 'string' },
      number: { type: 'integer' },
    },
    required: ['repo', 'action'],
  });
});

test('what a keyword said still reaches the model, in a form that its provider takes', () => {
  expect(shownTo('openai', ODD_SCHEMAS.look).properties.byName.additionalProperties.properties.id).toEqual({
    type: 'string',
  });
  expect(shownTo('openai', ODD_SCHEMAS.bounds).properties).toMatchObject({
    count: { minimum: 1 },
    level: { enum: [1, 2] },
    link: { type: 'string', format: 'uri' },
  });
  expect(shownTo('gemini', ODD_SCHEMAS.bounds).properties).toMatchObject({
    level: { description: 'One of 1, 2.' },
    link: { description: 'Format: uri.' },
    some: { anyOf: [{ type: 'string' }, { type: 'array', items: { type: 'string' } }] },
  });
  const types = shownTo('kimi', ODD_SCHEMAS.untyped).properties.anything.anyOf.map(({ type }) => type);
  expect(types).toEqual(['string', 'number', 'boolean', 'object', 'array']);
});

test('a value that zod marks as optional keeps its type', () => {
  const optional = { properties: { name: { anyOf: [{ not: {} }, { type: 'string' }] } } };
  expect(shownTo('kimi', optional).properties.name).toEqual({ type: 'string' });
});

const name = fc.constantFrom('a', 'b', '$c', 'd[]', 'type', 'constructor');
const type = fc.constantFrom('string', 'integer', 'number', 'boolean', 'object', 'array', 'null', 'any');
const junk = fc.constantFrom(null, true, 0, 1.5, '', 'word', [], {});
const { schema } = fc.letrec((tie) => {
  const inner = fc.oneof({ maxDepth: 3 }, junk, { arbitrary: tie('schema'), weight: 3 });
  const list = fc.array(inner, { maxLength: 2 });
  const map = fc.dictionary(name, inner, { maxKeys: 2 });
  const keywords = {
    type: fc.oneof(type, fc.array(type, { maxLength: 3 })),
    properties: map,
    patternProperties: map,
    additionalProperties: inner,
    items: fc.oneof(inner, list),
    anyOf: list,
    oneOf: list,
    allOf: list,
    required: fc.oneof(fc.array(name, { maxLength: 2 }), junk),
    enum: fc.array(junk, { maxLength: 3 }),
    $ref: fc.constantFrom('#', '#/properties/a', '#/nowhere'),
    ...Object.fromEntries(
      ['const', 'default', 'format', 'minimum', 'exclusiveMinimum', 'not'].map((key) => [key, junk]),
    ),
  };
  const entry = fc.oneof(...Object.entries(keywords).map(([key, value]) => fc.tuple(fc.constant(key), value)));
  return { schema: fc.array(entry, { maxLength: 5 }).map(Object.fromEntries) };
});

test.for([
  ['anthropic', claudeSchemas],
  ['gemini', geminiSchemas],
  ['kimi', kimiSchemas],
])('%s takes what becomes of any schema', ([provider, refusal]) => {
  const taken = (given) => expect(refusal({ tools: [{ parameters: shownTo(provider, given) }] })).toBeFalsy();
  fc.assert(
    fc.property(schema, (given) => void taken(given)),
    { seed: 1, numRuns: 300 },
  );
});
