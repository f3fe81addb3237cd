// The routes of the studio: files that users write, a role's knowledge and dashboard, and findings.
import { z } from 'zod';
import type { Usage } from './records.ts';

// KIND is a `ShelfKind`. Each of these takes `?workspace=`.
//   GET    /api/studio/KIND                 `ShelfList`
//   GET    /api/studio/KIND/file?file=FILE  `ShelfFile`; FILE is one that the list gives, refused ones included
//   POST   /api/studio/KIND/check           `CheckFile` gives `Checked`, with status 200 for a faulty text too
//   POST   /api/studio/KIND                 `CreateFile` gives `ShelfFile`; 409 if that place has the name already
//   PUT    /api/studio/KIND/file?file=FILE  `SaveFile` gives `ShelfFile`; 409 if the file changed since it was read
//   POST   /api/studio/KIND/duplicate       `DuplicateFile` gives `ShelfFile`
//   DELETE /api/studio/KIND/file?file=FILE  `ShelfList`
export const ShelfKind = z.enum(['role', 'skill', 'workflow']);
export type ShelfKind = z.infer<typeof ShelfKind>;

/** The data folder, or the workspace's `.muster`. */
export const Place = z.enum(['user', 'workspace']);
export type Place = z.infer<typeof Place>;

interface ShelfEntry {
  file: string;
  /**
   * Absent for a file that lies elsewhere, such as a built-in one. That cannot be deleted, and saving it makes a copy
   * that shadows it, so the answer names another `file`.
   */
  place?: Place;
}

export interface ShelfList {
  items: (ShelfEntry & { name: string; description: string })[];
  refused: (ShelfEntry & { reason: string })[];
}

export interface ShelfFile extends ShelfEntry {
  text: string;
  /** Send it back with a save. */
  version: string;
  checked: Checked;
}

export type Checked = { ok: true; name: string; notices: string[] } | { ok: false; fault: string };

export const CheckFile = z.strictObject({ text: z.string() });
/** The name is the one in the text. */
export const CreateFile = z.strictObject({ text: z.string(), place: Place.default('user') });
export const SaveFile = z.strictObject({ text: z.string(), version: z.string() });
export const DuplicateFile = z.strictObject({
  file: z.string(),
  name: z.string().trim().min(1).max(100),
  place: Place.default('user'),
});

// ROLE is a role's id.
//   GET    /api/roles/ROLE/knowledge            `KnowledgeDocument[]`
//   POST   /api/roles/ROLE/knowledge?name=NAME  takes a file's bytes, in place of any of that name; gives the list
//   DELETE /api/roles/ROLE/knowledge?name=NAME  gives the list
export const KNOWLEDGE_LIMITS = { fileBytes: 20 * 2 ** 20, characters: 5_000_000, documents: 200 };
export const KNOWLEDGE_EXTENSIONS = ['.txt', '.md', '.markdown', '.pdf', '.docx'];

export interface KnowledgeDocument {
  name: string;
  bytes: number;
  passages: number;
  at: number;
}

export const FindingFields = z.object({
  title: z.string().trim().min(1),
  evidence: z.string(),
  files: z.array(z.string()).optional(),
  status: z.enum(['confirmed', 'suspected', 'resolved']),
  deliverable: z.boolean().optional(),
});

/** Where something happened: event `seq` of a conversation. */
interface Link {
  conversation: string;
  /** The conversation's title. */
  conversationTitle: string;
  agent: string;
  seq: number;
  at: number;
}

/**
 * `GET /api/conversations/ID/findings` and `GET /api/roles/ROLE/findings` give `Finding[]`, oldest first. With
 * `?format=markdown` or `?format=json` they give a download. `files` are relative to the conversation's workspace.
 */
export type Finding = z.infer<typeof FindingFields> & Link & { role: string };

/** An agent's work on one task or, for a first agent, from a user's message until it rests. */
export interface RoleRun extends Link {
  /** The start of the task or message. */
  subject: string;
  outcome: 'running' | 'done' | 'failed' | 'stopped';
  /** Why it failed or was stopped. */
  reason?: string;
  /** From its start to its latest event. */
  ms: number;
  toolCalls: number;
  usage: Usage;
}

/** `GET /api/roles/ROLE/dashboard`, over all conversations. Work that was rewound counts, since it was paid for. */
export interface RoleDashboard {
  runs: number;
  failures: number;
  ms: number;
  usage: Usage;
  /** The most used first. */
  tools: { tool: string; calls: number; errors: number }[];
  /** The latest hundred, newest first. */
  recent: RoleRun[];
}
