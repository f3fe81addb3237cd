import { z } from 'zod';
import { isObject } from '../../platform/settings/jsonc/read.ts';
import type { ToolSpec } from '../../team/tool.ts';

type Schema = Record<string, unknown>;

/** llama.cpp compiles schemas to a grammar, and `pattern` or `maxLength` can break tool calls without a word. */
const LEFT_OUT = /^(\$.*|definitions|pattern|maxLength|propertyNames|prefixItems|additionalItems)$/;
/** References can multiply a schema's size, so only so many are followed. */
const MAX_REFERENCES = 200;

/** A tool's parameters as JSON Schema that every provider takes. What is left out is still checked when it is called. */
export function toolSchema({ parameters, jsonSchema }: ToolSpec): Schema {
  const root: Schema = jsonSchema ?? z.toJSONSchema(parameters, { io: 'input' });
  let references = 0;

  function follow(reference: string, path: string[]): unknown {
    if (path.includes(reference) || ++references > MAX_REFERENCES) return undefined;
    const steps = reference.split('/').slice(1);
    return steps.reduce<unknown>((at, step) => (at as Schema | undefined)?.[step.replaceAll('~1', '/')], root);
  }

  function simplify(given: unknown, path: string[]): Schema {
    if (!isObject(given)) return {};
    const { $ref, anyOf, oneOf, allOf, ...own } = given;
    const inner = (schema: unknown): Schema => simplify(schema, path);
    if (typeof $ref === 'string')
      return { ...simplify(follow($ref, path), [...path, $ref]), ...inner({ ...given, $ref: undefined }) };

    const schema = Object.fromEntries(
      // zod gives every integer the bounds of a safe one.
      Object.entries(own).filter(([key, value]) => !LEFT_OUT.test(key) && !isSafeBound(value)),
    );
    if (isObject(own.properties))
      schema.properties = Object.fromEntries(Object.entries(own.properties).map(([key, each]) => [key, inner(each)]));
    if (isObject(own.additionalProperties)) schema.additionalProperties = inner(own.additionalProperties);
    // A tuple becomes a list of anything.
    if (own.items || own.type === 'array') schema.items = inner(own.items);

    const parts = [anyOf, oneOf].filter(Array.isArray).flat().map(inner);
    const choices = parts.filter(({ type }) => type !== 'null');
    // Kimi refuses a type beside `anyOf`, and Gemini any other field, so each choice carries them.
    if (choices.length > 1) return { anyOf: choices.map((choice) => merge(schema, choice)) };
    return [...choices, ...(Array.isArray(allOf) ? allOf.map(inner) : [])].reduce(merge, schema);
  }

  const { anyOf, ...schema } = simplify(root, ['#']);
  // The root must be one object, so it gets the properties of all its choices.
  const choices = Array.isArray(anyOf) ? anyOf.map(({ properties }) => ({ properties })) : [];
  return { properties: {}, ...choices.reduce(merge, schema), type: 'object' };
}

const isSafeBound = (value: unknown): boolean =>
  typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER;

function merge(a: Schema, b: Schema): Schema {
  const merged = { ...b, ...a };
  if (a.properties || b.properties) merged.properties = { ...(a.properties as Schema), ...(b.properties as Schema) };
  if (Array.isArray(a.required) && Array.isArray(b.required))
    merged.required = [...new Set([...a.required, ...b.required])];
  return merged;
}
