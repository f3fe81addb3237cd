// The studio: files that users write, a role's knowledge and dashboard, and findings.
import { z } from 'zod';
import { Usage } from '../../protocol/records.ts';
import { InWorkspace } from '../conversations.ts';
import { response } from '../response.ts';

export const DefinitionKindName = z.enum(['role', 'skill', 'workflow']);
export type DefinitionKindName = z.infer<typeof DefinitionKindName>;

export const Place = z.enum(['user', 'workspace']).describe("The data folder, or the workspace's `.muster`.");
export type Place = z.infer<typeof Place>;

const whereabouts = () => ({
  file: z.string(),
  place: Place.optional().describe(
    'Absent for a file that lies elsewhere, such as a built-in one. That cannot be deleted, and saving it makes a copy that shadows it, so the answer names another `file`.',
  ),
});

export const DefinitionList = response(() => ({
  items: z.array(z.object({ ...whereabouts(), name: z.string(), description: z.string() })),
  refused: z.array(z.object({ ...whereabouts(), reason: z.string() })),
}));
export type DefinitionList = z.infer<typeof DefinitionList>;

export const Checked = z.lazy(() =>
  z.discriminatedUnion('ok', [
    z.object({ ok: z.literal(true), name: z.string(), notices: z.array(z.string()) }),
    z.object({ ok: z.literal(false), fault: z.string() }),
  ]),
);
export type Checked = z.infer<typeof Checked>;

export const DefinitionFile = response(() => ({
  ...whereabouts(),
  text: z.string(),
  version: z.string().describe('Send it back with a save.'),
  checked: Checked,
}));
export type DefinitionFile = z.infer<typeof DefinitionFile>;

export const DefinitionQuery = InWorkspace.extend({ file: z.string().describe('As the list gives it.') });
export const CheckFile = z.strictObject({ text: z.string() });
/** The file is named after the `name` in its text. */
export const CreateFile = z.strictObject({ text: z.string(), place: Place.default('user') });
export const SaveFile = z.strictObject({ text: z.string(), version: z.string() });
export const DuplicateFile = z.strictObject({
  file: z.string(),
  name: z.string().trim().min(1).max(100),
  place: Place.default('user'),
});

export const KNOWLEDGE_LIMITS = { fileBytes: 20 * 2 ** 20, characters: 5_000_000, documents: 200 };
export const KNOWLEDGE_EXTENSIONS = [
  '.txt',
  '.md',
  '.markdown',
  '.csv',
  '.pdf',
  '.docx',
  '.pptx',
  '.xlsx',
  '.xls',
  '.ods',
];

const NAME_IT = "must be the document's name, in 1 to 255 characters of plain text";
export const DocumentQuery = InWorkspace.extend({
  name: z
    .string(NAME_IT)
    .trim()
    .normalize()
    .regex(/^\P{Cc}{1,255}$/u, NAME_IT),
});

export const KnowledgeDocument = response(() => ({
  name: z.string(),
  bytes: z.number(),
  passages: z.number(),
  at: z.number(),
}));
export type KnowledgeDocument = z.infer<typeof KnowledgeDocument>;

export const FindingFields = z.object({
  title: z.string().trim().min(1),
  evidence: z.string(),
  files: z.array(z.string()).optional(),
  status: z.enum(['confirmed', 'suspected', 'resolved']),
  deliverable: z.boolean().optional(),
});

export const FindingsQuery = z.object({
  format: z.enum(['markdown', 'json']).optional().describe('Makes it a download.'),
});

export const RoleFindingsQuery = InWorkspace.extend(FindingsQuery.shape);

/** Where something happened: event `seq` of a conversation. */
const link = () => ({
  conversation: z.string(),
  conversationTitle: z.string(),
  agent: z.string(),
  seq: z.number(),
  at: z.number(),
});

/** `files` are relative to the conversation's workspace. */
export const Finding = response(() => ({ ...FindingFields.shape, ...link(), role: z.string() }));
export type Finding = z.infer<typeof Finding>;

/** An agent's work on one task or, for a first agent, from a user's message until it rests. */
const RoleRun = response(() => ({
  ...link(),
  subject: z.string().describe('The start of the task or message.'),
  outcome: z.enum(['running', 'done', 'failed', 'stopped']),
  reason: z.string().optional().describe('Why it failed or was stopped.'),
  ms: z.number().describe('From its start to its latest event.'),
  toolCalls: z.number(),
  usage: Usage,
}));
export type RoleRun = z.infer<typeof RoleRun>;

/** Work that was rewound counts, since it was paid for. */
export const RoleDashboard = response(() => ({
  runs: z.number(),
  failures: z.number(),
  ms: z.number(),
  usage: Usage,
  tools: z
    .array(z.object({ tool: z.string(), calls: z.number(), errors: z.number() }))
    .describe('The most used first.'),
  recent: z.array(RoleRun).describe('The latest hundred, newest first.'),
}));
export type RoleDashboard = z.infer<typeof RoleDashboard>;
