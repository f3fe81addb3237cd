// A workspace's set-up: all that Muster found in its files and the user's, and what has become of each.
import { z } from 'zod';
import { response } from '../response.ts';

export const SET_UP_KINDS = [
  'instructions',
  'permission',
  'hook',
  'command',
  'plugin',
  'role',
  'skill',
  'workflow',
  'mcp',
  'memory',
  'setting',
] as const;

export const SetUpItem = response(() => ({
  kind: z.enum(SET_UP_KINDS),
  name: z.string().describe('As its file has it, such as `deny Read(./.env)` or `/review`.'),
  file: z.string(),
  state: z.enum(['in-effect', 'needs-trust', 'unsupported', 'broken']),
  cause: z.string().optional().describe('Why it is not supported or is broken.'),
  detail: z
    .string()
    .optional()
    .describe('What it runs or contacts, or when it applies. Show it when asking for trust.'),
}));
export type SetUpItem = z.infer<typeof SetUpItem>;

export const SetUp = response(() => ({ workspace: z.string(), trusted: z.boolean(), items: z.array(SetUpItem) }));
export type SetUp = z.infer<typeof SetUp>;
