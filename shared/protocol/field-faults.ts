// The one place where a validation error becomes words, for forms, files, commands, routes and tool arguments.
import type { z } from 'zod';
import { clip } from '../util/text.ts';

/** What is wrong with one field. */
export interface FieldFault {
  path: (string | number)[];
  /** Continues the field's name, as in "must be a whole number". A schema's own messages take this form too. */
  problem: string;
}

type Issue = z.core.$ZodRawIssue;

const MAX_FAULTS = 5;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'an object',
  record: 'an object',
  null: 'null',
};
const kindNamed = (type: string): string => KINDS[type] ?? `a ${type}`;

/** Text is never quoted, because it may be a key. */
function kindOf(value: unknown): string {
  if (value === null || typeof value === 'number' || typeof value === 'boolean') return String(value);
  return kindNamed(Array.isArray(value) ? 'array' : typeof value);
}

const quoted = (value: unknown): string => (typeof value === 'string' ? `"${clip(value, 60)}"` : String(value));
const anyOf = (words: string[]): string => new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(words);

function bound(relation: string, limit: number | bigint, origin: string): string {
  const amount = `${relation} ${limit.toLocaleString('en')}`;
  const plural = limit === 1 ? '' : 's';
  if (origin === 'string') return `must have ${amount} character${plural}`;
  return origin === 'array' ? `must have ${amount} item${plural}` : `must be ${amount}`;
}

/** The words for a check that has no message of its own. */
function problemOf(issue: Issue): string {
  const wanted = (what: string): string =>
    issue.input === undefined ? `is missing, and must be ${what}` : `must be ${what}`;
  switch (issue.code) {
    case 'invalid_type':
      return wanted(kindNamed(issue.expected)) + (issue.input === undefined ? '' : `, not ${kindOf(issue.input)}`);
    case 'invalid_value':
      return wanted(anyOf(issue.values.map(quoted)));
    case 'too_small':
      if (issue.origin === 'string' && issue.minimum === 1) return 'is empty';
      return bound(issue.inclusive ? 'at least' : 'more than', issue.minimum, issue.origin);
    case 'too_big':
      return bound(issue.inclusive ? 'at most' : 'less than', issue.maximum, issue.origin);
    case 'not_multiple_of':
      return `must be a multiple of ${issue.divisor}`;
    case 'invalid_format':
      if (issue.format === 'url') return 'must be a whole address, such as https://example.com';
      return issue.format === 'regex' ? `must match the pattern ${issue.pattern}` : `must be a valid ${issue.format}`;
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as Partial<z.ZodObject> | undefined)?.shape ?? {});
      const advice = known.length > 0 ? `Remove it, or use ${anyOf(known)}` : 'Remove it';
      return `has no field named ${anyOf(issue.keys.slice(0, MAX_FAULTS).map(quoted))}. ${advice}`;
    }
    case 'invalid_key':
      return `has a name that ${issue.issues[0]?.message}`;
    case 'invalid_union': {
      if (Array.isArray(issue.options)) return `must be ${anyOf(issue.options.map(quoted))}`;
      const forms = issue.errors.flatMap(([first]) => (first ? sentence(pathName(first.path), first.message) : []));
      return `has none of the forms that it may take: ${[...new Set(forms)].join('; or ')}`;
    }
    default:
      return 'is not valid';
  }
}

const WORDING = { error: problemOf };

/** Gives the checked value, or else what is wrong with it. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
): { data: z.infer<Schema>; faults?: undefined } | { data?: undefined; faults: FieldFault[] } {
  const result = schema.safeParse(value, WORDING);
  if (result.success) return { data: result.data };
  const faults = result.error.issues.slice(0, MAX_FAULTS).map(({ path, message }) => ({
    path: path.map((step) => (typeof step === 'number' ? step : clip(String(step), 100))),
    problem: message,
  }));
  return { faults };
}

/** A field as a file or a program names it, such as `limits.depth` or `hosts[2]`. */
export const pathName = (path: PropertyKey[]): string =>
  path
    .map((step) => (typeof step === 'number' ? `[${step}]` : step && `.${String(step)}`))
    .join('')
    .replace(/^\./, '');

/** A schema from an embedding program may word its message as a sentence of its own. */
const sentence = (name: string, problem: string): string =>
  `${name || 'it'}${/^\p{Lu}/u.test(problem) ? ':' : ''} ${problem.replace(/\.$/, '')}`;

/** One sentence for each fault. A form passes `nameOf`, to name each field by its label. */
export function describeFaults(faults: FieldFault[], nameOf: (path: FieldFault['path']) => string = pathName): string {
  const sentences = faults.map(({ path, problem }) => `${sentence(nameOf(path) || 'The input', problem)}.`);
  return [...new Set(sentences)].join(' ');
}
