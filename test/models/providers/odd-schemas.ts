// Schemas of the kinds that MCP servers publish and some provider refuses.
import { z } from 'zod';

const text = { type: 'string' };

export const ODD_SCHEMAS = {
  look: {
    $defs: {
      node: { type: 'object', properties: { next: { $ref: '#/$defs/node' }, id: { ...text, pattern: '\\d' } } },
    },
    properties: {
      tree: { anyOf: [{ $ref: '#/$defs/node' }, { type: 'null' }] },
      pair: { type: 'array', prefixItems: [{}, {}] },
      byName: { type: 'object', patternProperties: { '^x': { $ref: '#/$defs/node' } } },
    },
  },
  names: {
    type: 'object',
    properties: { $filter: text, _filter: text, 'ids[]': { type: 'array' }, 名前: text, ['long'.repeat(20)]: text },
    required: ['$filter'],
  },
  untyped: {
    properties: { mode: { enum: ['START', 'END'] }, anything: {}, allowed: true, kind: { type: 'unknown' } },
    required: ['mode', 'undeclared'],
  },
  bare: { type: 'object' },
  bounds: {
    additionalProperties: false,
    properties: {
      count: { type: 'integer', exclusiveMinimum: 0, multipleOf: 2 },
      old: { type: 'number', minimum: 0, exclusiveMinimum: true, required: true },
      level: { type: 'integer', enum: [1, 2, null] },
      blank: { ...text, enum: ['', 'a'] },
      link: { type: ['string', 'null'], format: 'uri', default: null },
      some: { type: ['string', 'array'], items: text, uniqueItems: true },
      tuple: { type: 'array', items: [text, { type: 'number' }] },
      empty: { type: 'object', properties: [], 'x-order': 1 },
    },
  },
  choice: {
    type: 'object',
    properties: { repo: text },
    required: ['repo'],
    anyOf: [
      { properties: { action: { const: 'open' }, title: text }, required: ['action', 'title'] },
      { properties: { action: { const: 'close' }, number: { type: 'integer' } }, required: ['action', 'number'] },
    ],
  },
};

export const toolsOf = (schemas) =>
  Object.entries(schemas).map(([name, jsonSchema]) => ({
    name,
    description: 'Looks.',
    parameters: z.unknown(),
    jsonSchema,
  }));
