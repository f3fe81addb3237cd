// Corrects the small mistakes in a hand-written file whose meaning is clear.
import type { z } from 'zod';
import { isObject } from './read.ts';

function meantBy(written: string, issue: z.core.$ZodIssue): unknown {
  const word = written.trim().toLowerCase();
  if (issue.code === 'invalid_value') return issue.values.includes(word) ? word : written;
  if (issue.code !== 'invalid_type') return written;
  if (issue.expected === 'number' && /^\d+(\.\d+)?$/.test(word)) return Number(word);
  if (issue.expected === 'boolean' && /^(true|false)$/.test(word)) return word === 'true';
  return written;
}

/**
 * Corrects the properties of `value` that `schema` refuses for their spelling alone: a number or switch in quotes, a
 * keyword with capitals or spaces, and null for a field that is left out.
 */
export function mend(value: unknown, schema: z.ZodType): void {
  for (const issue of schema.safeParse(value).error?.issues ?? []) {
    const parent = issue.path.slice(0, -1).reduce((inside, step) => Object(inside)[step], value);
    const key = issue.path.at(-1);
    if (!isObject(parent) || typeof key !== 'string') continue;
    const written = parent[key];
    if (written === null) delete parent[key];
    if (typeof written === 'string') parent[key] = meantBy(written, issue);
  }
}
