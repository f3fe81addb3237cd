// What a team has changed in its workspace, and what a rewind would do. Paths are relative to the workspace.
import { z } from 'zod';
import { response } from './response.ts';

export const ChangesQuery = z.object({
  seq: z.coerce
    .number()
    .int()
    .nonnegative()
    .default(0)
    .describe('Only since this event: the preview of a rewind to it.'),
});
export const DiffQuery = ChangesQuery.extend({ path: z.string() });

const FileChange = response(() => ({
  path: z.string(),
  kind: z.enum(['added', 'changed', 'deleted']).describe('A rewind removes the first and brings back the last.'),
  lines: z
    .object({ added: z.number(), removed: z.number() })
    .optional()
    .describe('Left out for a file that is binary, sensitive or too different to compare.'),
  contested: z
    .boolean()
    .describe('Someone else may have changed it too. A rewind keeps such a file unless `overwrite` names it.'),
}));
export type FileChange = z.infer<typeof FileChange>;

export const Changes = response(() => ({
  files: z.array(FileChange),
  unrestorable: z.array(z.string()).describe('Sentences that name what has no way back.'),
  unlisted: z.array(z.string()).optional().describe('Sentences about changes that `files` lacks, if there are any.'),
}));
export type Changes = z.infer<typeof Changes>;

export const FileDiff = response(() => ({
  diff: z.string().describe('A unified diff. It is empty if no line differs, or if `withheld` says why.'),
  modes: z
    .object({ before: z.string().nullable(), after: z.string().nullable() })
    .optional()
    .describe('Given where no line differs: its permissions in octal, or null on the side where it does not exist.'),
  withheld: z.enum(['sensitive', 'binary', 'too_large']).optional(),
  cut: z.boolean().describe('Only its start is given.'),
}));
export type FileDiff = z.infer<typeof FileDiff>;
