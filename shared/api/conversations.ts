// The bodies and queries of the routes for the server, its conversations and its roles.
import { z } from 'zod';
import { Person } from '../protocol/people.ts';
import { Image, Permissions, Replay, Status } from '../protocol/records.ts';
import { Rule } from '../protocol/rules.ts';
import { RefusedFile, response } from './response.ts';

export const Listing = z.object({
  id: z.string(),
  title: z.string(),
  workspace: z.string(),
  state: Status,
  reason: z.string().optional().describe('Why it is paused.'),
  setAside: z.boolean().optional().describe('It could not be loaded. It is listed as paused until it can be.'),
  needs: z.number().describe('Approvals and questions that await a person.'),
  requests: z.array(z.string()).optional().describe('Their ids, if there are any.'),
  demo: z.boolean(),
  creator: z.string().optional().describe("Who started it. With none, it is the owner's."),
  shared: z.boolean().optional().describe('Everyone with a token sees it.'),
  rewinds: z
    .array(z.object({ seq: z.number(), to: z.number() }))
    .optional()
    .describe('Each went back from event `seq` to how things stood after event `to`.'),
  updatedAt: z.number(),
});
export type Listing = z.infer<typeof Listing>;

export const InWorkspace = z.object({
  workspace: z
    .string()
    .optional()
    .describe("A folder; by default the server's. An operator names one of theirs exactly."),
});

export const StartQuery = InWorkspace.extend({
  role: z.string().optional(),
  model: z.string().optional(),
  workflow: z.string().optional(),
});

export const SearchQuery = z.object({ q: z.string().max(500) });
export const SearchHit = response(() => ({
  conversation: z.string(),
  title: z.string(),
  seq: z.number(),
  excerpt: z.string(),
}));
export type SearchHit = z.infer<typeof SearchHit>;

export const ExportQuery = z.object({ format: z.enum(['markdown', 'jsonl']).default('markdown') });

export const ServerStatus = response(() => ({
  you: Person,
  workspace: z.string().describe('That of a new conversation of yours that names none. Empty for a viewer.'),
  permissions: Permissions.describe('The mode of a new conversation of yours that names none.'),
  model: z
    .object({ baseUrl: z.string(), model: z.string(), source: z.enum(['environment', 'file']) })
    .nullable()
    .describe('The default model, or null until one is connected.'),
}));
export type ServerStatus = z.infer<typeof ServerStatus>;

/** Also what `muster roles list --json` prints. */
export const RoleList = response(() => ({
  workspace: z.string().describe('Its real path, as `trusted` in the settings names it.'),
  roles: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      description: z.string(),
      tools: z.array(z.string()),
      rules: z.array(Rule).describe('The scopes of those tools. The last rule that matches counts.'),
      mcp: z.array(z.string()).describe('Patterns of its MCP tools: `*` is all, and a leading `!` takes away.'),
      model: z.string().nullable(),
      delegates: z.array(z.string()).describe('Ids of the roles that it may assign work to; `*` is any.'),
      delegatable: z.boolean().describe('Whether it may be given a task.'),
      file: z.string(),
      untrusted: z.boolean().optional().describe('It is the own role of a workspace that is not trusted.'),
      notices: z.array(z.object({ code: z.string(), message: z.string() })),
    }),
  ),
  refused: z.array(RefusedFile),
  shadowed: z
    .array(z.object({ id: z.string(), file: z.string(), by: z.string() }))
    .describe('The files that are not in force, because the file `by` has the same id and a higher rank.'),
  needsTrust: z
    .array(z.object({ id: z.string(), file: z.string() }))
    .describe('Its overrides of the leader and reviewers, which wait until the settings list it in `trusted`.'),
}));
export type RoleList = z.infer<typeof RoleList>;

export const ContextQuery = z.object({
  agent: z.string(),
  seq: z.coerce.number().int().min(2).optional().describe('Its latest request as of this event.'),
});
export const AgentContext = response(() => ({
  system: z.string(),
  tools: z.array(z.object({ name: z.string(), description: z.string(), parameters: z.unknown() })),
  messages: z.array(
    z.object({
      role: z.enum(['user', 'assistant', 'tool']),
      text: z.string(),
      providerId: z.string().optional().describe('The call whose result this is.'),
      replay: Replay.optional(),
      images: z.array(Image).readonly().optional(),
      calls: z
        .array(z.object({ providerId: z.string(), tool: z.string(), arguments: z.string() }))
        .readonly()
        .optional(),
    }),
  ),
}));
export type AgentContext = z.infer<typeof AgentContext>;
