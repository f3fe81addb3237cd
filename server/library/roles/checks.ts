// The header fields that become gates: `output` and `guardrails`.
import { z } from 'zod';
import { validate } from '../../../shared/protocol/field-faults.ts';
import { Guardrail } from '../../../shared/protocol/records.ts';
import { compilePattern } from './pattern.ts';

const NO_PATTERN =
  'is not a regular expression. Check its brackets, and put \\ before a character that is meant literally';

const compiles = (compile: (pattern: string) => RegExp) =>
  z.string().check(({ value, issues }) => {
    try {
      compile(value);
    } catch {
      issues.push({ code: 'custom', input: value, message: NO_PATTERN });
    }
  });

const word = z.string().trim().toLowerCase();
const text = z.string().trim().min(1);

const guardrail = z
  .record(z.string(), z.unknown())
  .transform((fields) => Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value])))
  .pipe(
    z.strictObject({
      on: word.pipe(Guardrail.shape.on),
      pattern: compiles(compilePattern).min(1).optional(),
      role: text.optional(),
      rule: text.optional(),
      action: word.pipe(Guardrail.shape.action).default('block'),
    }),
  )
  .refine(({ pattern, role }) => Boolean(pattern) !== Boolean(role), 'needs either a pattern or a role');

export const guardrails = z.array(guardrail).max(20).describe('a list of {on, pattern or role, rule, action}');

const type = z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);

/** The keywords whose misuse would let every result through, or none. */
const keywords: z.ZodType<Record<string, unknown>> = z.lazy(() => {
  const schema = z.preprocess((value) => (typeof value === 'boolean' ? {} : value), keywords);
  const map = z.record(z.string(), schema);
  const list = z.array(schema).min(1);
  return z
    .looseObject({
      type: z.preprocess((value) => [value].flat(), z.array(type)),
      required: z.array(z.string()),
      enum: z.array(z.unknown()).min(1),
      pattern: compiles((pattern) => new RegExp(pattern, 'u')),
      $ref: z.string().startsWith('#'),
      ...{ properties: map, $defs: map, definitions: map },
      ...{ items: schema, additionalProperties: schema, not: schema },
      ...{ anyOf: list, oneOf: list, allOf: list, prefixItems: list },
    })
    .partial();
});

const ROOT_KEYWORDS = ['type', 'properties', 'enum', 'const', '$ref', 'anyOf', 'oneOf', 'allOf'];

export const outputSchema = z
  .record(z.string(), z.json())
  .refine((schema) => ROOT_KEYWORDS.some((keyword) => keyword in schema), 'needs a "type"')
  .superRefine((schema, context) => {
    for (const { path, problem } of validate(keywords, schema).faults ?? [])
      context.addIssue({ code: 'custom', path, message: problem });
  })
  .describe('a JSON Schema');
