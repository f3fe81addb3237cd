// Changes to roles, hooks and the like that a command made, and that wait for the owner.
import { z } from 'zod';
import { InWorkspace } from './conversations.ts';
import { response } from './response.ts';

/** The strictest first. */
export const ContentKind = z
  .enum(['hook', 'muster', 'program'])
  .describe('Who acts on the file: git, Muster, or another program such as an editor.');
export type ContentKind = z.infer<typeof ContentKind>;

const WaitingChange = response(() => ({
  id: z.string().describe('Names exactly this change. It is refused once the file has changed again.'),
  file: z.string(),
  path: z.string().describe('Relative to the workspace.'),
  kind: ContentKind,
  change: z.enum(['added', 'changed', 'deleted']),
  diff: z.string().optional().describe('From the approved content.'),
  remark: z.string().optional().describe('What the diff does not show.'),
  isPutBack: z.boolean().describe('The file has its approved content again. Approval writes the new content.'),
  canDiscard: z.boolean().describe('False if Muster could not keep what the file held before, or holds now.'),
}));
export type WaitingChange = z.infer<typeof WaitingChange>;

export const WaitingList = response(() => ({ changes: z.array(WaitingChange) }));
export type WaitingList = z.infer<typeof WaitingList>;

export const WaitingQuery = InWorkspace.extend({
  brief: z.literal('true').optional().describe('Leaves the diffs out.'),
});
export const WaitingIds = z.strictObject({ ids: z.array(z.string()).min(1) });
