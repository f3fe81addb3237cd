// The JSON Schema keywords that providers take. One other keyword, in one tool, can fail every request.

export type Schema = Record<string, unknown>;

const isText = (value: unknown): boolean => typeof value === 'string';
const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && Number(value) >= 0;
/** zod gives every integer the bounds of a safe one. */
const isBound = (value: unknown): boolean => typeof value === 'number' && Math.abs(value) < Number.MAX_SAFE_INTEGER;

/** With the form that each must have. llama.cpp compiles a grammar, which `pattern` or `maxLength` can silently break. */
const DETAILS: Record<string, (value: unknown) => boolean> = {
  title: isText,
  default: (value) => value != null,
  format: isText,
  minimum: isBound,
  maximum: isBound,
  minLength: isCount,
  minItems: isCount,
  maxItems: isCount,
  additionalProperties: (value) => typeof value === 'boolean',
};

/** Those that a model can call a tool without. */
export const OPTIONAL_KEYWORDS: string[] = Object.keys(DETAILS);

/** The keywords of one schema that hold no further schema, each in its most widely known form. */
export function plainKeywords(given: Schema): Schema {
  const schema = Object.fromEntries(
    Object.entries(given).filter(([name, value]) => Object.hasOwn(DETAILS, name) && DETAILS[name]?.(value)),
  );
  if (isText(given.description)) schema.description = given.description;
  if (Array.isArray(given.required)) schema.required = [...new Set(given.required.filter(isText))];

  const values = [given.const ?? given.enum ?? []].flat().filter((value) => typeof value !== 'object');
  if (values.length > 0) schema.enum = [...new Set(values)];

  const step = [given.type].flat().includes('integer') ? 1 : 0;
  if (isBound(given.exclusiveMinimum)) schema.minimum = Number(given.exclusiveMinimum) + step;
  if (isBound(given.exclusiveMaximum)) schema.maximum = Number(given.exclusiveMaximum) - step;
  return schema;
}

const NUMBER = ['minimum', 'maximum'];
/** By type, the keywords that belong to it alone. */
const BY_TYPE: Record<string, string[]> = {
  string: ['format', 'minLength'],
  number: NUMBER,
  integer: NUMBER,
  boolean: [],
  object: ['properties', 'required', 'additionalProperties'],
  array: ['items', 'minItems', 'maxItems'],
};

export const isType = (name: unknown): boolean => typeof name === 'string' && Object.hasOwn(BY_TYPE, name);

/** The type that a schema states, or else the one that its other keywords imply. */
export function typeOf(schema: Schema): string | undefined {
  if (schema.type) return String(schema.type);
  if (!Array.isArray(schema.enum))
    return Object.keys(BY_TYPE).find((type) => BY_TYPE[type]?.some((keyword) => keyword in schema));
  const types = new Set(schema.enum.map((value) => typeof value));
  return types.size === 1 ? [...types][0] : undefined;
}

/** Gemini refuses a keyword of another type, such as `items` on a string. */
export const suits = (keyword: string, type = ''): boolean =>
  BY_TYPE[type]?.includes(keyword) || !Object.values(BY_TYPE).some((keywords) => keywords.includes(keyword));
