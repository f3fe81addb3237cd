// The bodies of the HTTP API. A failure is `{error: {code, message}}` with a 4xx or 5xx status.
import { z } from 'zod';
import type { PermissionMode } from './names.ts';
import type { Person } from './people.ts';
import { type Image, Status } from './records.ts';
import type { Rule } from './rules.ts';

/** `GET /api/conversations` gives `{conversations: Listing[]}`, the most recently active first. */
export const Listing = z.object({
  id: z.string(),
  title: z.string(),
  workspace: z.string(),
  state: Status,
  /** Why it is paused. */
  reason: z.string().optional(),
  /** Approvals and questions that await a person. */
  needs: z.number(),
  demo: z.boolean(),
  creator: z.string().optional(),
  shared: z.boolean().optional(),
  updatedAt: z.number(),
});
export type Listing = z.infer<typeof Listing>;

/** `GET /api/search?q=` gives `{hits: SearchHit[]}`, the newest first. */
export interface SearchHit {
  conversation: string;
  title: string;
  seq: number;
  excerpt: string;
}

/** `GET /api/status` */
export interface ServerStatus {
  /** Who asks. The workspace and the mode are the defaults for this person. */
  you: Person;
  workspace: string;
  /** The mode of a new conversation that names none. */
  permissions: PermissionMode;
  /** The default model, or null until one is connected. */
  model: { baseUrl: string; model: string; source: 'environment' | 'file' } | null;
}

/** `GET /api/roles?workspace=` and `muster roles list --json` */
export interface RoleList {
  /** Its real path, as `trusted` in the settings names it. */
  workspace: string;
  roles: {
    id: string;
    name: string;
    description: string;
    tools: string[];
    /** The scopes of those tools. The last rule that matches counts. */
    rules: Rule[];
    /** Patterns of its MCP tools: `*` is all, and a leading `!` takes away. */
    mcp: string[];
    model: string | null;
    file: string;
    notices: { code: string; message: string }[];
  }[];
  refused: { file: string; reason: string }[];
  /** The files that are not in force, because the file `by` has the same id and a higher rank. */
  shadowed: { id: string; file: string; by: string }[];
  /** Its overrides of the leader and reviewers, which wait until `PATCH /api/settings` adds it to `trusted`. */
  needsTrust: { id: string; file: string }[];
}

/** `GET /api/conversations/ID/context?agent=&seq=`: an agent's latest request, or its latest as of event `seq`. */
export interface AgentContext {
  system: string;
  tools: { name: string; description: string; parameters: unknown }[];
  messages: {
    role: 'user' | 'assistant' | 'tool';
    text: string;
    images?: readonly Image[];
    calls?: readonly { tool: string; arguments: string }[];
  }[];
}
