import { z } from 'zod';
import { isObject } from '../../../shared/util/is-object.ts';
import type { ToolSpec } from '../../team/tool.ts';
import type { Endpoint } from '../endpoint.ts';
import { choicesIn, choicesOf, either, joinProperties, propertiesOf, requiredOf } from './schema-choices.ts';
import { type Schema, suits, typeOf } from './schema-keywords.ts';

type Dialect = Pick<Endpoint['quirks'], 'schemas' | 'omitKeywords'>;

const SCALARS = [{ type: 'string' }, { type: 'number' }, { type: 'boolean' }];
const ANYTHING = [
  ...SCALARS,
  { type: 'object' },
  { type: 'array', items: { anyOf: [...SCALARS, { type: 'object' }] } },
];

/** A tool's parameters as JSON Schema that the provider takes. What is left out is still checked when it is called. */
export function toolSchema({ parameters, jsonSchema }: ToolSpec, dialect: Dialect): Schema {
  const root = asOneObject(jsonSchema ?? z.toJSONSchema(parameters, { io: 'input' }));
  return inDialect(jsonSchema ? withPlainNames(root) : root, dialect);
}

/** The arguments of a call by the names that `jsonSchema` has for them, where the model was shown others. */
export function withOwnNames(jsonSchema: Schema, args: Record<string, unknown>): Record<string, unknown> {
  const own = new Map([...plainNames(asOneObject(jsonSchema))].map(([name, plain]) => [plain, name]));
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [own.get(name) ?? name, value]));
}

/** The root may hold no choice. It gets the properties of all its choices, and says in words which go together. */
function asOneObject(given: Schema): Schema {
  const choices = choicesOf(given);
  const [{ enum: _, ...first } = {}] = choices;
  const properties = joinProperties(choices, either);
  if (choices.length === 1) return { ...first, type: 'object', properties };

  const required = requiredOf(first).filter((name) => choices.every((choice) => requiredOf(choice).includes(name)));
  const further = choices.map((choice) => requiredOf(choice).filter((name) => !required.includes(name)));
  const sets = new Set(further.map((names) => names.join(' and ')));
  const hint = sets.has('') ? {} : { description: `Give ${[...sets].join(', or ')}.` };
  return { type: 'object', properties, ...(required.length > 0 && { required }), ...hint };
}

/** Anthropic refuses an argument named `$filter` or `ids[]`, so each such name gets a plain one that no other has. */
function plainNames(root: Schema): Map<string, string> {
  const names = new Set([...Object.keys(propertiesOf(root)), ...requiredOf(root)]);
  const renamed = new Map<string, string>();
  for (const name of [...names].filter((each) => !/^[\w.-]{1,64}$/.test(each))) {
    const stem = name.replace(/[^\w.-]/g, '_').slice(0, 60) || '_';
    let plain = stem;
    for (let number = 2; names.has(plain); number++) plain = `${stem}${number}`;
    names.add(plain);
    renamed.set(name, plain);
  }
  return renamed;
}

function withPlainNames(root: Schema): Schema {
  const renamed = plainNames(root);
  const plain = (name: string): string => renamed.get(name) ?? name;
  // A name in another script leaves nothing readable, so the model is also told the real one.
  const properties = Object.entries(propertiesOf(root)).map(([name, schema]) => [
    plain(name),
    renamed.has(name) ? either(choicesIn(schema).map((choice) => withRemark(choice, `Stands for ${name}.`))) : schema,
  ]);
  const required = root.required ? { required: requiredOf(root).map(plain) } : {};
  return { ...root, properties: Object.fromEntries(properties), ...required };
}

function inDialect(given: Schema, dialect: Dialect): Schema {
  const inner = (schema: Schema): Schema => inDialect(schema, dialect);
  if (given.anyOf) return either(choicesIn(given).map(inner));
  const type = typeOf(given);
  const typed = dialect.schemas === 'typed';
  if (typed && !type) return inner({ anyOf: ANYTHING.map((choice, at) => (at ? choice : { ...given, ...choice })) });

  const kept = Object.entries(given).filter(([name]) => suits(name, type) && !dialect.omitKeywords.includes(name));
  const schema: Schema = { ...(type && { type }), ...Object.fromEntries(kept) };
  if (schema.properties || schema.required) {
    // Whatever is required must be among the properties.
    const all = new Map(Object.entries(propertiesOf(schema)));
    for (const name of requiredOf(schema)) all.set(name, all.get(name) ?? {});
    schema.properties = Object.fromEntries([...all].map(([name, each]) => [name, inner(each)]));
  }
  const others = schema.additionalProperties;
  if (isObject(others)) schema.additionalProperties = Object.keys(others).length > 0 ? inner(others) : true;
  if (type === 'array') schema.items = inner((schema.items ?? {}) as Schema);
  return typed ? withTextEnums(schema) : schema;
}

/** Gemini takes an `enum` only of words, and one `format`. The model is told the rest in the description. */
function withTextEnums({ enum: values, format, ...schema }: Schema): Schema {
  let told = schema;
  if (format) told = format === 'date-time' ? { ...told, format } : withRemark(told, `Format: ${format}.`);
  if (!Array.isArray(values)) return told;
  if (schema.type === 'string' && values.every((value) => value && typeof value === 'string'))
    return { ...told, enum: values };
  return withRemark(told, `One of ${values.map((value) => JSON.stringify(value)).join(', ')}.`);
}

const withRemark = (schema: Schema, remark: string): Schema => ({
  ...schema,
  description: schema.description ? `${schema.description} ${remark}` : remark,
});
