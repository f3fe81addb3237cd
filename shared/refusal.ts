import type { z } from 'zod';
import { messageOf } from './text.ts';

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
  ) {
    super(message);
  }
}

/** Checks `value`, or refuses it with the field and the cause of each fault. */
export function parseOrRefuse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data as z.infer<Schema>;
  const faults = error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message));
  throw new Refusal('invalid', faults.join('; '));
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Refusal('invalid', `This is not JSON: ${messageOf(error)}`);
  }
}
