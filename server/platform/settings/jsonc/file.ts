// JSON files that both people and Muster write. All is synchronous, so that two saves cannot interleave.

import { existsSync, readFileSync, realpathSync } from 'node:fs';
import type { z } from 'zod';
import { describeFaults, pathName, validate } from '../../../../shared/protocol/field-faults.ts';
import { Refusal } from '../../../../shared/protocol/refusal.ts';
import { isObject } from '../../../../shared/util/is-object.ts';
import { writePrivately } from '../../data/write-privately.ts';
import { decodeText } from '../../marked-text.ts';
import { explain } from '../../system-errors.ts';
import { parseJsonc, withPlainSpaces } from './read.ts';

const textIn = (file: string): string => (existsSync(file) ? decodeText(readFileSync(file)) : '');

/** The file's value as it is written and as `schema` gives it. A file that is missing or empty holds `{}`. */
export function readJsonFile<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
): { written: unknown; checked: z.infer<Schema> } {
  try {
    const written = parseJsonc(textIn(file)) ?? {};
    mend(written, schema);
    const { data, faults } = validate(schema, written);
    if (faults) throw new Error(describeFaults(faults, (path) => pathName(path) || 'it'));
    return { written, checked: data };
  } catch (error) {
    throw new Refusal('invalid', `${file} cannot be used: ${explain(error)} Correct the file, then try again.`);
  }
}

/** Replaces the file's text with what `edit` makes of it. */
export function editJsonFile(file: string, edit: (text: string) => string): void {
  let text: string;
  try {
    text = edit(withPlainSpaces(textIn(file)));
    parseJsonc(text);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal('invalid', `${file} was not changed: ${explain(error)}`);
  }
  try {
    // The file may be a link into a collection of dotfiles.
    writePrivately(existsSync(file) ? realpathSync(file) : file, text);
  } catch (error) {
    throw Object.assign(new Refusal('storage', `${file} could not be saved. ${explain(error)}`), { cause: error });
  }
}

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
function mend(value: unknown, schema: z.ZodType): void {
  for (const issue of schema.safeParse(value).error?.issues ?? []) {
    const parent = issue.path.slice(0, -1).reduce((inside, step) => Object(inside)[step], value);
    const key = issue.path.at(-1);
    if (!isObject(parent) || typeof key !== 'string') continue;
    const written = parent[key];
    if (written === null) delete parent[key];
    if (typeof written === 'string') parent[key] = meantBy(written, issue);
  }
}
