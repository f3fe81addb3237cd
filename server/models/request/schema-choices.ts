// JSON Schema has many ways to combine schemas. Providers agree on one: an `anyOf` with nothing beside it.
import { isObject } from '../../../shared/util/is-object.ts';
import { isType, plainKeywords, type Schema } from './schema-keywords.ts';

/** References and nested choices can multiply a schema's size, so only so many are followed. */
const MAX_REFERENCES = 200;
const MAX_COMBINATIONS = 64;

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const propertiesOf = ({ properties }: Schema): Record<string, Schema> =>
  isObject(properties) ? (properties as Record<string, Schema>) : {};
export const requiredOf = ({ required }: Schema): string[] => listIn(required) as string[];
export const choicesIn = (schema: Schema): Schema[] => (schema.anyOf as Schema[] | undefined) ?? [schema];

/** How generators mark a value as optional. It is no choice for a model, which can leave the value out. */
const meansAbsent = (schema: unknown): boolean =>
  isObject(schema) && (schema.type === 'null' || JSON.stringify(schema) === '{"not":{}}');

/** The forms that a value of `root` may take, with references resolved and only plain keywords. */
export function choicesOf(root: Schema): Schema[] {
  let references = 0;

  function follow(reference: string, path: string[]): Schema[] {
    if (path.includes(reference) || ++references > MAX_REFERENCES) return [];
    const steps = reference.split('/').slice(1);
    const target = steps.reduce<unknown>((at, step) => (at as Schema | undefined)?.[step.replaceAll('~1', '/')], root);
    return expand(target, [...path, reference]);
  }

  function expand(given: unknown, path: string[]): Schema[] {
    if (!isObject(given)) return [{}];
    const anyOf = (schemas: unknown[]): Schema[] =>
      schemas.flatMap((schema) => (meansAbsent(schema) ? [] : expand(schema, path)));

    const own = plainKeywords(given);
    const properties = Object.entries(propertiesOf(given)).map(([name, each]) => [name, either(expand(each, path))]);
    if (isObject(given.properties)) own.properties = Object.fromEntries(properties);
    const patterned = isObject(given.patternProperties) ? Object.values(given.patternProperties) : [];
    const others = [given.additionalProperties, ...patterned].filter(isObject);
    if (others.length > 0) own.additionalProperties = either(anyOf(others));
    // A tuple becomes a list of any of its members.
    const items = [given.prefixItems, given.items].flat().filter(isObject);
    if (items.length > 0) own.items = either(anyOf(items));

    const types = [given.type].flat().filter(isType);
    return [
      types.map((type) => ({ type })),
      typeof given.$ref === 'string' ? follow(given.$ref, path) : [],
      ...listIn(given.allOf).map((part) => expand(part, path)),
      anyOf(listIn(given.anyOf)),
      anyOf(listIn(given.oneOf)),
    ].reduce(combine, [own]);
  }

  return expand(root, ['#']);
}

/** Each of `these` with each of `those` that can go with it. */
function combine(these: Schema[], those: Schema[]): Schema[] {
  if (Math.min(these.length, those.length) > 1 && these.length * those.length > MAX_COMBINATIONS) return these;
  const agree = (a: Schema, b: Schema): boolean => !a.type || !b.type || a.type === b.type;
  const pairs = these.flatMap((a) => those.filter((b) => agree(a, b)).map((b) => both(a, b)));
  return pairs.length > 0 ? pairs : these;
}

function both(a: Schema, b: Schema): Schema {
  if (a.anyOf || b.anyOf) return either(combine(choicesIn(a), choicesIn(b)));
  const merged: Schema = { ...b, ...a, ...(b.enum ? { enum: b.enum } : {}) };
  if (a.properties && b.properties) merged.properties = joinProperties([a, b], (all) => all.reduce(both));
  if (a.required && b.required) merged.required = [...new Set([...requiredOf(a), ...requiredOf(b)])];
  return merged;
}

/** The properties of all `schemas`, where `join` makes one of those that share a name. */
export function joinProperties(schemas: Schema[], join: (same: Schema[]) => Schema): Record<string, Schema> {
  const byName = new Map<string, Schema[]>();
  for (const [name, property] of schemas.flatMap((schema) => Object.entries(propertiesOf(schema))))
    byName.set(name, [...(byName.get(name) ?? []), property]);
  return Object.fromEntries([...byName].map(([name, same]) => [name, join(same)]));
}

/** One schema for any of `choices`. Those that differ only in their `enum` become one. */
export function either(choices: Schema[]): Schema {
  const distinct = new Map<string, Schema>();
  for (const choice of choices.flatMap(choicesIn)) {
    const key = JSON.stringify({ ...choice, enum: Boolean(choice.enum) });
    const values = new Set([...listIn(distinct.get(key)?.enum), ...listIn(choice.enum)]);
    distinct.set(key, choice.enum ? { ...choice, enum: [...values] } : choice);
  }
  const all = [...distinct.values()];
  return all.length > 1 ? { anyOf: all } : (all[0] ?? {});
}
