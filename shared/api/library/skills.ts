// A workspace's skills. Enabling, suggestions and guards are `skills` in the settings.
import { z } from 'zod';
import { RefusedFile, response } from '../response.ts';

const ListedSkill = z.object({
  name: z.string(),
  description: z.string(),
  file: z.string().describe('Its SKILL.md.'),
  source: z.enum(['trusted', 'workspace', 'user', 'plugin', 'builtIn']).describe('`trusted` is a `--skills` folder.'),
  enabled: z.boolean().describe('False while its name is in `skills.disabled`.'),
  notices: z.array(z.string()),
});
export type ListedSkill = z.infer<typeof ListedSkill>;

export const SkillList = z.object({
  skills: z.array(ListedSkill).describe('Those in effect, by name.'),
  shadowed: z
    .array(z.object({ name: z.string(), file: z.string(), by: z.string() }))
    .describe('`by` is the file that is in effect instead.'),
  refused: z.array(RefusedFile),
});
export type SkillList = z.infer<typeof SkillList>;

export const SlashCommandList = response(() => ({
  commands: z.array(
    z.object({
      name: z.string().describe('Without the slash.'),
      description: z.string(),
      hint: z.string().optional().describe('The arguments that it takes.'),
      from: z.string().describe('Where it comes from, such as `workspace` or `plugin hookify`.'),
    }),
  ),
}));
export type SlashCommandList = z.infer<typeof SlashCommandList>;
