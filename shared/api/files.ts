// The files in a conversation's workspace.
import { z } from 'zod';
import { MENTION_LIMITS } from '../protocol/limits.ts';
import { InWorkspace } from './conversations.ts';
import { response } from './response.ts';

export const AttachmentQuery = z.object({ name: z.string().min(1).max(1000) });
export const Attachment = response(() => ({
  path: z.string().describe('For the `attachments` of a `send` in the same conversation.'),
}));
export type Attachment = z.infer<typeof Attachment>;

export const FileQuery = z.object({
  path: z.string().min(1).max(4096),
  as: z
    .enum(['preview'])
    .optional()
    .describe('Gives the first 500 KB of the text of a PDF or Office file, and text in any encoding as UTF-8.'),
});

export const CompletionQuery = z.object({
  query: z.string().max(200).default('').describe('Part of a path, or some of its letters in order.'),
});
export const WorkspaceCompletionQuery = CompletionQuery.extend(InWorkspace.shape);
export const FileMatches = response(() => ({
  paths: z.array(z.string()).describe('Up to 20, best first, for the `attachments` of a `send`.'),
}));
export type FileMatches = z.infer<typeof FileMatches>;

export const FileMentions = z.object({
  mentions: z
    .array(z.string().max(MENTION_LIMITS.length))
    .max(MENTION_LIMITS.count)
    .describe('Paths, or the ends of paths, as messages have them.'),
});
export const FoundFile = response(() => ({
  mention: z.string(),
  path: z.string().describe('Relative to the workspace, unless it is an upload.'),
  version: z.string().describe('Changes when the file does.'),
}));
export type FoundFile = z.infer<typeof FoundFile>;

/**
 * What a file is served as. HTML and SVG come as plain text, so that neither the response nor a blob of it can run
 * script: a page shows them in a sandboxed frame.
 */
export const FILE_TYPES = [
  'text/plain; charset=utf-8',
  'image/png',
  'image/jpeg',
  'image/gif',
  'image/webp',
  'application/octet-stream',
] as const;
export type FileType = (typeof FILE_TYPES)[number];
