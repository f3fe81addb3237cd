// The studio's form for a role. It stores nothing: a text goes in, and the changed text comes out.
import { z } from 'zod';
import { WORK_TOOLS } from '../../protocol/names.ts';
import { response } from '../response.ts';

export const FORM_TOOLS = [...WORK_TOOLS, 'mcp__*'] as const;
export type FormTool = (typeof FORM_TOOLS)[number];

const RoleChange = z.discriminatedUnion('field', [
  z.strictObject({ field: z.enum(['name', 'description', 'model']), value: z.string() }),
  z.strictObject({ field: z.literal('tools'), item: z.enum(FORM_TOOLS), on: z.boolean() }),
  z.strictObject({ field: z.literal('delegates'), item: z.string().min(1), on: z.boolean() }),
]);
export type RoleChange = z.infer<typeof RoleChange>;

export const ChangeRole = z.strictObject({
  text: z.string(),
  change: RoleChange.optional(),
});

export const RoleForm = response(() => ({
  text: z.string().describe('With the change made.'),
  values: z
    .object({
      name: z.string(),
      description: z.string(),
      model: z.string().describe('Empty for the default model.'),
      tools: z.array(z.enum(FORM_TOOLS)),
      denied: z.array(z.enum(FORM_TOOLS)).describe('The tools that another field takes away, such as `permission`.'),
      delegates: z.array(z.string()),
      delegatable: z.boolean(),
    })
    .optional()
    .describe('What the role has, inherited or its own. Absent if the text is no valid role.'),
  fault: z.string().optional().describe('Why the text could not be read, or the change was not made.'),
}));
export type RoleForm = z.infer<typeof RoleForm>;
