// The header fields that go into a role's model requests, by their Chat Completions names.
import { z } from 'zod';

const number = z
  .string()
  .normalize('NFKC')
  .trim()
  .regex(/^[+-]?(\d+\.?\d*|\.\d+)$/)
  .transform(Number);
const between = (min: number, max: number) =>
  number.pipe(z.number().min(min).max(max)).describe(`a number from ${min} to ${max}`);
const whole = number.pipe(z.int());
const word = z.string().trim().toLowerCase();

export const flag = z.string().normalize('NFKC').pipe(word).pipe(z.stringbool()).describe('true or false');

export const SAMPLING = {
  temperature: between(0, 2),
  top_p: between(0, 1),
  max_tokens: z.string().trim().regex(/^\d+$/).pipe(whole).pipe(z.int().positive()).describe('a whole number above 0'),
  frequency_penalty: between(-2, 2),
  presence_penalty: between(-2, 2),
  stop: z
    .union([
      z.array(z.string().min(1)),
      z
        .string()
        .min(1)
        .transform((text) => [text]),
    ])
    .describe('a text or a list of them'),
  seed: whole.describe('a whole number'),
  tool_choice: z
    .union([
      word.pipe(z.enum(['auto', 'none', 'required'])),
      z.object({ type: z.literal('function'), function: z.object({ name: z.string() }) }),
    ])
    .describe('auto, none, required, or {type: function, function: {name}}'),
  parallel_tool_calls: flag,
};

/** These would replace the conversation, or hand the model tools that no permission judges. */
const RESERVED = 'model messages input contents system instructions tools functions mcp_servers stream'.split(' ');

export const extraFields = z
  .record(z.string(), z.json())
  .refine((fields) => !RESERVED.some((name) => name in fields))
  .describe(`a map of request fields other than ${RESERVED.join(', ')}`);
