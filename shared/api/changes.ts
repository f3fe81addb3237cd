// What a team has changed in its workspace, and what a rewind would do. Paths are relative to the workspace.
import { z } from 'zod';
import { response } from './response.ts';

const Since = z.object({
  seq: z.coerce
    .number()
    .int()
    .nonnegative()
    .default(0)
    .describe('Only since this event: the preview of a rewind to it.'),
  review: z.stringbool().default(false).describe('Also says who wrote what, and gives a long diff whole.'),
});
export const ChangesQuery = Since.extend({
  counts: z.stringbool().default(true).describe('Without them, `lines` is given only where it is already known.'),
});
export const DiffQuery = Since.extend({ path: z.string() });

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
  agents: z.array(z.string()).optional().describe('For a review: who changed it, the latest last.'),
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
  agents: z.array(z.string()).optional().describe('For a review: who changed it, the latest last.'),
  authors: z
    .array(z.object({ agent: z.string(), from: z.number(), to: z.number() }))
    .optional()
    .describe('For a review of a file that several agents changed: who wrote which of its present lines.'),
  cut: z.boolean().describe('Only its start is given.'),
}));
export type FileDiff = z.infer<typeof FileDiff>;

const path = z.string().min(1).max(4096);

export const RevertRequest = z.object({
  path,
  overwrite: z.boolean().default(false).describe('Needed for a file that is `contested`.'),
});

export const Branch = response(() => ({
  name: z.string().optional().describe('Missing unless it has a branch of its own, and until that has been made.'),
}));
export type Branch = z.infer<typeof Branch>;

export const Shipping = response(() => ({
  unapplied: z.number().optional().describe('For a branch of its own: how many changed files the workspace lacks.'),
  git: z
    .object({
      branch: z.string().describe('Empty for a detached head.'),
      uncommitted: z.array(z.object({ path: z.string(), sensitive: z.boolean() })),
      message: z.string().describe('A suggestion for the next commit.'),
      remote: z.string().optional().describe('Where a push goes, if there is a remote.'),
      address: z.string().optional().describe("That remote's address."),
      hooks: z.array(z.string()).describe("The repository's hooks that a commit or push from here does not run."),
      unpushed: z.number().describe('How many commits a push would add to the remote.'),
      pushed: z.boolean().describe("The remote's branch was last seen at the same commit."),
      base: z.string().optional().describe('A suggestion for the branch that a pull request goes into.'),
      pullRequest: z.string().optional().describe('The address of the one that was opened from here.'),
    })
    .optional()
    .describe('Missing if the workspace is in no repository.'),
}));
export type Shipping = z.infer<typeof Shipping>;

export const CommitRequest = z.object({
  message: z.string().trim().min(1).max(20_000),
  paths: z.array(path).min(1).optional().describe('Some of `uncommitted`. By default, all that are not `sensitive`.'),
});

export const PullRequestRequest = z.object({
  title: z.string().trim().min(1).max(256),
  body: z.string().max(65_536).default(''),
  base: z.string().min(1).max(256).optional().describe("By default, the repository's default branch."),
  draft: z.boolean().default(false),
});

export const ApplyRequest = z.object({
  handOver: z.boolean().default(false).describe('If anything stands in the way, the leader is asked to settle it.'),
});

export const Applied = response(() => ({
  written: z.array(z.string()).describe('The files that the workspace got. It gets all or none.'),
  conflicts: z.array(z.string()).describe('The files whose changes clash with changes in the workspace.'),
  problems: z.array(z.string()).describe('Sentences about what else stands in the way.'),
  notes: z.array(z.string()).describe('Sentences about what is left to do, such as packages to install.'),
}));
export type Applied = z.infer<typeof Applied>;
