import type { z } from 'zod';
import { describeFaults, type FieldFault, validate } from './field-faults.ts';

export const ERROR_CODES = [
  'invalid',
  'not_found',
  'conflict',
  'too_large',
  'rate_limited',
  'unauthorized',
  'forbidden',
  'storage',
  'disconnected',
  'internal',
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

/** An error whose message is meant for whoever asked, be that a person, a program or a model. */
export class Refusal extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    /** The faults that the message tells of, so that a form can tell them again with its own labels. */
    readonly fields?: FieldFault[],
  ) {
    super(message);
  }
}

export const invalidFields = (...faults: FieldFault[]): Refusal =>
  new Refusal('invalid', describeFaults(faults), faults);

/** Checks `value`, or refuses it with the field and the cause of each fault. */
export function parseOrRefuse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> {
  const { data, faults } = validate(schema, value);
  if (faults) throw invalidFields(...faults);
  return data;
}

/** For what programs send. The parser's own message is not passed on, because it quotes text that may hold a key. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal('invalid', 'This is not JSON. Check its quotation marks, commas and brackets.');
  }
}
