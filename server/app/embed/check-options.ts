import { realpathSync } from 'node:fs';
import { z } from 'zod';
import { HOOK_EVENTS } from '../../../shared/api/library/hooks.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import { Permissions } from '../../../shared/protocol/records.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import { matcherOf } from '../../features/hooks/config.ts';
import { openLibrary } from '../../library/library.ts';
import { DataFolder } from '../../platform/data/data-folder.ts';
import { isFolder } from '../../workspace/files/paths.ts';
import { createHost } from '../host.ts';
import type { MusterOptions } from './api.ts';

const Folder = z
  .string()
  .refine(isFolder, 'is not a folder')
  .transform((path) => realpathSync(path));
const Folders = z.array(Folder).default([]);
const Seconds = z
  .number()
  .positive()
  .max(7 * 24 * 3600)
  .optional();
const Callback = z.custom((value) => typeof value === 'function', 'must be a function');

const isShowable = (schema: z.ZodType): boolean =>
  unlessFails(() => z.toJSONSchema(schema, { io: 'input' }))?.type === 'object';

const Tool = z.strictObject({
  name: z.string().regex(/^[\w-]{1,50}$/, 'must be 1 to 50 letters, digits, _ or -'),
  description: z.string().min(1).max(1024),
  parameters: z.custom<z.ZodType>().refine(isShowable, 'must be a zod 4 object that JSON Schema can express'),
  readOnly: z.boolean().optional(),
  timeout: Seconds,
  run: Callback,
});

const isMatcher = (matcher: string): boolean => Boolean(unlessFails(() => matcherOf('PreToolUse', matcher)));

const HookGroup = z.strictObject({
  matcher: z.string().refine(isMatcher, "must be the names of Muster's tools, or a regular expression").optional(),
  hooks: z.array(Callback),
  timeout: Seconds,
});

// Strict, because a misspelt `guardrails` must not pass for none.
const Options = z.strictObject({
  data: z.string().min(1),
  workspace: Folder.prefault('.'),
  port: z.number().int().min(0).max(65_535).default(0),
  host: z.string().default('127.0.0.1'),
  publicUrl: z.string().optional(),
  permissions: Permissions.optional(),
  roles: Folders,
  skills: Folders,
  workflows: Folders,
  env: z
    .custom<NodeJS.ProcessEnv>()
    .refine((env) => Object.values(env).every((value) => typeof (value ?? '') === 'string'), 'must hold only text')
    .optional(),
  tools: z
    .array(Tool)
    .refine(
      (tools) => new Set(tools.map(({ name }) => name.toLowerCase())).size === tools.length,
      'must each have a name of their own',
    )
    .optional(),
  guardrails: z
    .array(
      z.strictObject({
        on: z.enum(['input', 'output', 'result']),
        roles: z.array(z.string()).optional(),
        check: Callback,
      }),
    )
    .optional(),
  hooks: z.partialRecord(z.enum(HOOK_EVENTS), z.array(HookGroup)).optional(),
  instructions: Callback.optional(),
  timeout: Seconds,
});

/** Refuses a wrong option by name, and gives those that the server itself takes. */
export function checkOptions(options: MusterOptions) {
  const { tools, guardrails, hooks, instructions, timeout, env, ...server } = parseOrRefuse(Options, options);
  const checked = { ...server, env: { ...process.env, ...env } };
  // Nor must a misspelt role leave a guardrail that binds nobody.
  const bound = guardrails?.flatMap(({ roles }) => roles ?? []) ?? [];
  if (bound.length === 0) return checked;
  const known = openLibrary(createHost(new DataFolder(checked.data), checked)).catalog.roles(checked.workspace);
  const unknown = bound.find((name) => !known.some(({ id }) => sameName(id, name)));
  if (unknown !== undefined) throw new Refusal('invalid', `guardrails: no role has the id "${unknown}"`);
  return checked;
}
