// Puts right the slips in a call that can mean only one thing. Any other is left for the tool's own check to refuse.
import { z } from 'zod';
import { isObject } from '../../../shared/util/is-object.ts';
import { oncePer } from '../../../shared/util/once.ts';
import { tryParseJson } from '../../../shared/util/unless-fails.ts';
import type { ModelCall } from '../ports.ts';
import type { ToolSpec } from '../tool.ts';

type Schema = z.core.JSONSchema.JSONSchema;

/** A string in JSON. Its closing quote is optional, so that a search for strings never reads any text twice. */
export const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/s;
const STRING_OR_TRAILING_COMMA = new RegExp(`${JSON_STRING.source}|,(?=\\s*[}\\]])`, 'gs');
/** What models call the arguments when they wrap them in another object. */
export const ARGUMENT_KEYS = ['arguments', 'parameters', 'args', 'input'];
const NOTHING = /^(null|none|undefined|)$/i;
const MAX_DEPTH = 8;

/** The JSON Schema of a tool's arguments. */
export const schemaOf = oncePer(
  ({ parameters, jsonSchema }: ToolSpec): Schema => jsonSchema ?? z.toJSONSchema(parameters, { io: 'input' }),
);

/** The call as its model meant it. One with no slip keeps its very text. */
export function repairCall(tools: readonly ToolSpec[], call: ModelCall): ModelCall {
  const tool = toolMeant(tools, call.tool);
  if (!tool) return call;
  const given = tryParseJson(call.arguments);
  const args = repairArguments(schemaOf(tool), given ?? parseLooseJson(call.arguments), call.arguments);
  const isChanged = isObject(args) && JSON.stringify(args) !== JSON.stringify(given);
  return { ...call, tool: tool.name, arguments: isChanged ? JSON.stringify(args) : call.arguments };
}

/** Finds `read_file` by `ReadFile`, `functions.read_file:0` or `read_file<|channel|>commentary`. */
export function toolMeant(tools: readonly ToolSpec[], written: string): ToolSpec | undefined {
  const names = tools.map(({ name }) => name);
  const bare = written.replace(/^(functions?|tools?|default_api)[.:/]|<\|.*|:\d+$/gs, '');
  const name = spellingIn(names, written) ?? spellingIn(names, bare);
  return tools.find((tool) => tool.name === name);
}

/** JSON, even with trailing commas, or with line breaks inside its strings. JSON that is cut short is never completed. */
export function parseLooseJson(text: string): unknown {
  const escaped = (string: string): string => string.replace(/[\n\r\t]/g, (raw) => JSON.stringify(raw).slice(1, -1));
  return tryParseJson(text.replace(STRING_OR_TRAILING_COMMA, (found) => (found === ',' ? '' : escaped(found))));
}

/** `written` if it is among `names`, or else the only one that differs from it just in case and separators. */
function spellingIn(names: readonly string[], written: string): string | undefined {
  if (names.includes(written)) return written;
  const fold = (name: string): string => name.toLowerCase().replace(/[\s._-]/g, '');
  const [name, another] = names.filter((each) => fold(each) === fold(written));
  return another === undefined ? name : undefined;
}

const typeOf = (value: unknown): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

function repairArguments(root: Schema, given: unknown, source: string): unknown {
  /** Follows a `$ref` within the tool's schema, by one step. */
  function resolved(schema: unknown): Schema {
    const steps = isObject(schema) && typeof schema.$ref === 'string' ? schema.$ref.split('/').slice(1) : undefined;
    const target = steps ? steps.reduce<unknown>((at, step) => Object(at)[step], root) : schema;
    return isObject(target) ? target : {};
  }

  /** The schemas of which a value must fit one. */
  function choicesOf(given: unknown): Schema[] {
    const schema = resolved(given);
    const choices = schema.anyOf ?? schema.oneOf;
    return !schema.type && Array.isArray(choices) ? choices.map(resolved) : [schema];
  }

  function repair(schema: unknown, value: unknown, depth: number): unknown {
    const choices = choicesOf(schema);
    if (depth > MAX_DEPTH || choices.some(({ type }) => !type)) return value;
    const choicesFor = (type: string): Schema[] =>
      choices.filter((choice) => [choice.type].flat().some((each) => (each === 'integer' ? 'number' : each) === type));
    const meant = [value, ...otherReadings(value)].find((reading) => choicesFor(typeOf(reading)).length > 0);
    const [choice, another] = choicesFor(typeOf(meant));
    if (!choice || another) return meant ?? value;

    if (Array.isArray(meant)) return meant.map((item) => repair(choice.items, item, depth + 1));
    if (isObject(meant)) return repairFields(choice, meant, depth + 1);
    if (typeof meant !== 'string' || !Array.isArray(choice.enum)) return meant;
    return spellingIn(choice.enum.map(String), meant) ?? meant;
  }

  /** What a value of the wrong type may stand for, the likeliest first. */
  function otherReadings(value: unknown): unknown[] {
    if (value === null || Array.isArray(value)) return [];
    // The text of a number such as 1.0 or 1.10 is lost by now.
    if (Number.isSafeInteger(value) && !source.includes(`${value}.`)) return [String(value), [value]];
    if (typeof value !== 'string') return [[value]];
    const text = value.trim();
    if (NOTHING.test(text)) return [null];
    const parsed = parseLooseJson(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
    const losesDigits = typeof parsed === 'number' && Math.abs(parsed) > Number.MAX_SAFE_INTEGER;
    const mayBeList = /^\[|[,\n]/.test(text);
    return [...(losesDigits ? [] : [parsed]), ...(mayBeList ? [] : [[value]])];
  }

  function repairFields(schema: Schema, given: Record<string, unknown>, depth: number): Record<string, unknown> {
    const properties = isObject(schema.properties) ? schema.properties : {};
    const fields = Object.entries(given).flatMap(([written, value]) => {
      const name = spellingIn(Object.keys(properties), written);
      if (name === undefined || (name !== written && name in given)) return [[written, value]];
      const types = choicesOf(properties[name]).flatMap(({ type }) => type ?? ['string', 'null']);
      const saysNothing = typeof value === 'string' && !types.includes('string') && NOTHING.test(value.trim());
      const isLeftOut = (saysNothing || value === null) && !types.includes('null');
      const isRequired = Array.isArray(schema.required) && schema.required.includes(name);
      return isLeftOut && !isRequired ? [] : [[name, repair(properties[name], value, depth)]];
    });
    return Object.fromEntries(fields);
  }

  return repair(root, unwrapped(root, given), 0);
}

/** Takes the arguments out of `{"arguments": …}`, unless the tool may want such a field. */
function unwrapped({ properties, additionalProperties }: Schema, given: unknown): unknown {
  const [key = '', another] = isObject(given) && isObject(properties) ? Object.keys(given) : [];
  const isWrapper = ARGUMENT_KEYS.includes(key) && !another && !properties?.[key] && !additionalProperties;
  return isWrapper ? Object(given)[key] : given;
}
