// A server's form, put to the user as one question for each field.
import { type Schema, Validator } from '@cfworker/json-schema';
import type { ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client';
import { clip } from '../../../../shared/util/text.ts';
import type { Question } from '../../../team/tool.ts';

const MAX_TEXT_LENGTH = 4000;

type Ask = (question: Question) => Promise<string | undefined>;
type Value = NonNullable<ElicitResult['content']>[string];

interface Option {
  value: string;
  label: string;
}

const YES_OR_NO: Option[] = [
  { value: 'yes', label: 'Yes' },
  { value: 'no', label: 'No' },
];
const TRUTH = new Map([
  ...['yes', 'y', 'true'].map((word) => [word, true] as const),
  ...['no', 'n', 'false'].map((word) => [word, false] as const),
]);

/** The values that a field takes, in each of the ways in which the protocol lists them. */
function optionsOf(field: Schema): Option[] {
  if (field.type === 'boolean') return YES_OR_NO;
  const { enum: values, enumNames, oneOf, anyOf } = (field.items ?? field) as Schema;
  if (values) return values.map((value, place) => ({ value, label: enumNames?.[place] ?? value }));
  return (oneOf ?? anyOf ?? []).map((option) => ({ value: option.const, label: option.title ?? option.const }));
}

/** What the user's words stand for. Words that fit no value stay as they are, for the field's schema to refuse. */
function valueIn(answer: string, field: Schema): Value {
  const words = answer.trim();
  const optionNamed = (name: string): string => {
    const isNamed = (text: string) => text.toLowerCase() === name.trim().toLowerCase();
    const options = optionsOf(field);
    return (options.find(({ value }) => value === name) ?? options.find(({ label }) => isNamed(label)))?.value ?? name;
  };
  if (field.type === 'boolean') return TRUTH.get(words.toLowerCase()) ?? words;
  if (field.type === 'array') return words.split(/\s*,\s*/).map(optionNamed);
  const isNumber =
    (field.type === 'number' || field.type === 'integer') && Number.isFinite(Number(words || Number.NaN));
  return isNumber ? Number(words) : optionNamed(words);
}

function questionFor(opening: string, field: Schema, fault: string): Question {
  const options = optionsOf(field);
  const isList = field.type === 'array';
  const usual = field.default === undefined || field.type === 'boolean' ? undefined : [field.default].flat().join(', ');
  const hintFor = (value: string): string => (value === usual ? 'The server’s suggestion' : '');
  const suggested = usual ? [{ value: usual, label: usual }] : [];
  const offered = options.length > 0 && !isList ? options : suggested;
  const choices = offered.map((option) => ({ ...option, hint: hintFor(option.value) }));
  const several = isList && `Name any of these, with commas between: ${options.map(({ label }) => label).join(', ')}.`;
  const text = [opening, field.description, several, fault].filter(Boolean).join('\n\n');
  return { text: clip(text, MAX_TEXT_LENGTH), choices: choices.length > 0 ? choices : undefined };
}

/** Asks until the answer fits the field, or the user skips it. */
async function askFor(opening: string, field: Schema, ask: Ask): Promise<Value | undefined> {
  for (let fault = ''; ; ) {
    const answer = await ask(questionFor(opening, field, fault));
    if (answer === undefined) return undefined;
    const value = valueIn(answer, field);
    if (new Validator(field).validate(value).valid) return value;
    fault = `That answer does not fit. It needs ${kindOf(field)}.`;
  }
}

function kindOf(field: Schema): string {
  const { type, format, minimum, maximum, minLength, maxLength, minItems, maxItems } = field;
  const [least, most] = [minimum ?? minLength ?? minItems, maximum ?? maxLength ?? maxItems];
  const range = [least !== undefined && `at least ${least}`, most !== undefined && `at most ${most}`].filter(Boolean);
  const limits = range.length > 0 ? ` (${range.join(', ')}${type === 'string' ? ' characters' : ''})` : '';
  if (optionsOf(field).length > 0) return `${type === 'array' ? 'some' : 'one'} of the choices${limits}`;
  if (type !== 'string') return `a ${type === 'integer' ? 'whole ' : ''}number${limits}`;
  return `text${format ? ` in the format ${format}` : ''}${limits}`;
}

/** To skip a required field, or all of them, declines the form. Nothing is filled in that the user did not give. */
export async function elicit(server: string, params: ElicitRequestParams, ask: Ask): Promise<ElicitResult> {
  const opening = `The MCP server ${server} asks: ${clip(params.message, MAX_TEXT_LENGTH / 2)}`;
  const confirm = async (text: string) => (await askFor(text, { type: 'boolean' }, ask)) === true;
  if (params.mode === 'url') {
    const isDone = await confirm(
      `${opening}\n\nIt wants you to open <${new URL(params.url)}>. Have you finished there?`,
    );
    return { action: isDone ? 'accept' : 'decline' };
  }

  const { properties, required = [] } = params.requestedSchema;
  const fields = Object.entries(properties) as [string, Schema][];
  if (fields.length === 0) return (await confirm(opening)) ? { action: 'accept', content: {} } : { action: 'decline' };
  const given: [string, Value][] = [];
  for (const [place, [name, field]] of fields.entries()) {
    const isRequired = required.includes(name);
    const notes = [fields.length > 1 && `${place + 1} of ${fields.length}`, !isRequired && 'optional'].filter(Boolean);
    const heading = `**${field.title ?? name}**${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
    const value = await askFor(`${opening}\n\n${heading}`, field, ask);
    if (value !== undefined) given.push([name, value]);
    else if (isRequired) return { action: 'decline' };
  }
  return given.length > 0 ? { action: 'accept', content: Object.fromEntries(given) } : { action: 'decline' };
}
