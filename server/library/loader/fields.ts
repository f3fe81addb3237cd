// The header fields that Muster reads, in every dialect's spelling, and the values that each may hold.
import { z } from 'zod';
import { describeFaults, validate } from '../../../shared/protocol/field-faults.ts';
import { PERMISSION_MODES, type PermissionMode } from '../../../shared/protocol/names.ts';
import { Thinking } from '../../../shared/protocol/records.ts';
import { guardrails, outputSchema } from '../roles/checks.ts';
import { extraFields, flag, SAMPLING } from '../roles/sampling.ts';

export const MAX_NAME_LENGTH = 100;
const MAX_TIMEOUT_DAYS = 7;

/** `maxTurns`, `max_turns` and `Max Turns` are one word. */
export const fold = (word: string): string =>
  word
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\p{Cf}_-]/gu, '');

/** A name in the form that an id, `//name` and a folder can hold. */
export const slugOf = (name: string): string =>
  (name.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []).join('-').normalize();

const label = z
  .string()
  .transform((text) => text.normalize().replace(/\s+/g, ' ').trim())
  .refine((text) => text.length <= MAX_NAME_LENGTH && !/\p{Cc}/u.test(text))
  .describe(`plain text of at most ${MAX_NAME_LENGTH} characters`);

const word = z.string().normalize('NFKC').trim().toLowerCase();

// Three digits after a point are refused, because 1.000 may mean one or a thousand.
const amount = word.regex(/^\d+(\.\d\d?)?$/).transform(Number);
const duration = (unit: string, seconds: number) =>
  amount
    .transform((count) => count * seconds)
    .refine((total) => total > 0 && total <= MAX_TIMEOUT_DAYS * 86_400)
    .describe(`a number of ${unit} above 0, up to ${MAX_TIMEOUT_DAYS} days`);

const names = z.union([z.string(), z.array(z.string()).transform((list) => list.join(','))]);

// A blank `tools:` lists nothing, which is not the same as having no list.
const tools = z
  .union([z.null().transform(() => ''), names, z.record(z.string(), flag)])
  .describe('a list of tool names, or a map from tool names to true or false');

const effect = word.pipe(z.enum(['allow', 'ask', 'deny']));
const permissions = z
  .union([
    z.array(z.object({ action: z.string(), resource: z.string().default('*'), effect })),
    effect.transform((effect) => [{ action: '*', resource: '*', effect }]),
    z
      .record(z.string(), z.union([effect.transform((effect) => ({ '*': effect })), z.record(z.string(), effect)]))
      .transform((actions) =>
        Object.entries(actions).flatMap(([action, resources]) =>
          Object.entries(resources).map(([resource, effect]) => ({ action, resource, effect })),
        ),
      ),
  ])
  .describe('a map from tool names to allow, ask or deny, or a list of {action, resource, effect}');

/** Muster's modes, and the nearest to each of Claude Code's. Its `default` is what a role without the field has. */
const MODES = new Map<string, PermissionMode | 'inherit' | 'dontAsk'>([
  ...PERMISSION_MODES.map((mode) => [mode, mode] as const),
  ['plan', 'readonly'],
  ['default', 'inherit'],
  ['manual', 'ask'],
  ['acceptedits', 'workspace'],
  ['dontask', 'dontAsk'],
  ['bypasspermissions', 'unrestricted'],
]);

const FIELDS = {
  id: label,
  name: label,
  description: z.string().trim().describe('text'),
  model: z
    .union([
      z.string().trim(),
      z.array(z.string().trim()).transform((models) => models[0] ?? ''),
      z
        .object({ provider_id: z.string().nullish(), model_id: z.string() })
        .transform((model) => [model.provider_id, model.model_id].filter(Boolean).join('/')),
    ])
    .describe("a model's name, a list of them, or {provider_id, model_id}"),
  thinkingMode: word.pipe(Thinking).describe('fast or thinking'),
  ...SAMPLING,
  extraBody: extraFields,
  tools,
  allowedTools: tools,
  disallowedTools: names.describe('a list of tool names'),
  permissions,
  maxTurns: amount.pipe(z.int().positive()).describe('a whole number above 0'),
  timeout: duration('seconds', 1),
  timeoutMins: duration('minutes', 60),
  delegates: names.describe('a list of role ids, or "*"'),
  delegatable: flag,
  hidden: flag,
  mode: word.pipe(z.enum(['primary', 'subagent', 'all', 'agent'])).describe('primary, subagent or all'),
  extends: label.describe("one role's id"),
  language: names.pipe(label).describe("a language's name"),
  tone: names.pipe(z.string().trim()).describe('text'),
  output: outputSchema,
  guardrails,
  // Copilot writes each as a button, with the role in `agent`.
  handoffs: z
    .union([names, z.array(z.object({ agent: z.string() })).transform((list) => list.map(({ agent }) => agent).join())])
    .describe('a list of role ids'),
  execution: word.pipe(z.enum(['plan', 'direct'])).describe('plan or direct'),
  skills: names.describe('a list of skill names'),
  commandTimeout: duration('seconds', 1),
  permissionMode: z
    .string()
    .transform((mode) => MODES.get(fold(mode)))
    .refine((mode) => mode !== undefined)
    .describe(`${PERMISSION_MODES.join(', ')}, or one of Claude Code's modes`),
  isolation: word.pipe(z.enum(['worktree', 'none'])).describe('worktree or none'),
  memory: word.pipe(z.enum(['user', 'project', 'local', 'none'])).describe('user, project, local or none'),
  hooks: z.record(z.string(), z.unknown()).describe('a map from events to their hooks'),
  // An item is the name of a server that is configured elsewhere, or a map from names to entries.
  mcpServers: z
    .union([
      z.array(z.union([z.string(), z.record(z.string(), z.unknown())])),
      z.record(z.string(), z.unknown()).transform((entries) => [entries]),
      z.string().transform((list) => splitNames(list)),
    ])
    .describe("a list of servers' names, or of maps from a name to a server"),
};
type Field = keyof typeof FIELDS;
export type Fields = { [F in Field]?: z.output<(typeof FIELDS)[F]> };

const SPELLINGS = new Map<string, Field>([
  ...(Object.keys(FIELDS) as Field[]).map((field) => [fold(field), field] as const),
  ['tool', 'tools'],
  ['extra', 'extraBody'],
  ['extraparams', 'extraBody'],
  ['permission', 'permissions'],
  ['steps', 'maxTurns'],
  ['maxsteps', 'maxTurns'],
  ['timeoutseconds', 'timeout'],
]);

export const fieldOf = (key: string): Field | undefined => SPELLINGS.get(fold(key));

export const limitsTools = (key: string): boolean => /tools|permissions/i.test(fieldOf(key) ?? '');

/** Throws on a wrong value. Keys that belong to other tools are passed over. */
export function readFields(values: object, typedValue: (key: string) => unknown): Fields {
  const fields: Record<string, unknown> = {};
  const keys = new Map<string, string>();
  for (const [key, value] of Object.entries(values)) {
    if (/\p{Cc}/u.test(key)) throw new Error(`the key ${JSON.stringify(key)} holds a control character`);
    const field = fieldOf(key);
    if (!field) continue;
    const setting = field === 'timeoutMins' ? 'timeout' : field;
    if (keys.has(setting)) throw new Error(`keys must be unique, and ${keys.get(setting)} means the same as ${key}`);
    keys.set(setting, key);
    const holdsJson = ['extraBody', 'output', 'hooks', 'mcpServers'].includes(field);
    const { data, faults } = validate(FIELDS[field], holdsJson ? typedValue(key) : value);
    if (!faults) fields[field] = data;
    else if (value !== null && value !== '') {
      const wanted = `${key} must be ${FIELDS[field].description}`;
      const isNested = (field === 'output' || field === 'guardrails') && typeof value === 'object';
      if (!isNested) throw new Error(`${wanted}, not ${JSON.stringify(value).slice(0, 120)}`);
      const located = faults.map(({ path, problem }) => ({ path: [key, ...path], problem }));
      throw new Error(`${wanted}: ${describeFaults(located)}`);
    }
  }
  return fields;
}

/** Splits `Read, Bash(git show --format=%h,%s:*)` at the separators outside brackets. */
export function splitNames(text: string): string[] {
  if (/[()]/.test(text.replace(/\([^()]*\)/g, '')))
    throw new Error(`brackets do not pair up in "${text.slice(0, 120)}"`);
  return (text.match(/(?:\([^()]*\)|[^,;，、\n])+/g) ?? []).map((name) => name.trim()).filter(Boolean);
}
