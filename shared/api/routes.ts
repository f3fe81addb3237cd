// Every HTTP route. This table decides who may call each, and the OpenAPI document and the reference are made from it.
// A route that is missing here is refused to everyone but an owner.
import { z } from 'zod';
import type { Access } from '../protocol/people.ts';
import { Changes, ChangesQuery, DiffQuery, FileDiff } from './changes.ts';
import {
  AgentContext,
  ContextQuery,
  ExportQuery,
  InWorkspace,
  Listing,
  RoleList,
  SearchHit,
  SearchQuery,
  ServerStatus,
} from './conversations.ts';
import { Attachment, AttachmentQuery, FILE_TYPES, FileQuery } from './files.ts';
import { McpEntry, McpList } from './mcp.ts';
import {
  EntryQuery,
  LibraryView,
  ListOffered,
  ModelTest,
  OfferedModels,
  ProviderInfo,
  SaveChoices,
  SaveEntry,
  TestModel,
} from './models.ts';
import { SandboxStatus, ServerList } from './sandbox.ts';
import { ReadMark, Schedule, ScheduleFields, Timing, UnreadRuns } from './schedules.ts';
import { Settings } from './settings.ts';
import { SkillList } from './skills.ts';
import {
  Checked,
  CheckFile,
  CreateFile,
  DefinitionFile,
  DefinitionList,
  DefinitionQuery,
  DocumentQuery,
  DuplicateFile,
  Finding,
  FindingsQuery,
  KnowledgeDocument,
  RoleDashboard,
  RoleFindingsQuery,
  SaveFile,
} from './studio.ts';
import { IssuedToken, NewToken, TokenList } from './tokens.ts';
import { ParsedWorkflow, WorkflowList, WorkflowsQuery, WorkflowText } from './workflows.ts';

/** A schema stands for JSON, and a string for bytes of that media type. */
export type Content = z.ZodType | string;

export interface Route {
  /**
   * The least token that may call it. Besides, the conversation of `/conversations/:id` must be one that the caller
   * sees and, if this says `operator`, attends. A `workspace` in the query must be one of theirs.
   */
  who: Access | 'anyone';
  summary: string;
  query?: z.ZodObject;
  body?: Content;
  /** Those that it can give, if there are several. */
  response: Content | Content[];
}

const route =
  (who: Route['who']) =>
  (summary: string, response: Route['response'], takes?: Pick<Route, 'query' | 'body'>): Route => ({
    who,
    summary,
    response,
    ...takes,
  });
const [anyone, viewer, operator, owner] = [route('anyone'), route('viewer'), route('operator'), route('owner')];

const BYTES = 'application/octet-stream';
const Health = z.object({ ok: z.boolean() });
const inWorkspace = { query: InWorkspace };
const findings = [z.array(Finding), 'text/markdown'];
const asDownload = { query: FindingsQuery };
const Documents = z.array(KnowledgeDocument);

/** By topic, then by method and path. */
export const ROUTES: Record<string, Record<string, Route>> = {
  Server: {
    'GET /healthz': anyone('Whether the server runs', Health),
    'GET /readyz': anyone('Whether it can take work; 503 if not', Health),
    'GET /api/status': viewer('Who you are, and your defaults', ServerStatus),
    'GET /api/openapi.json': viewer('The OpenAPI document', z.looseObject({ openapi: z.string() })),
    'GET /api/sandbox': operator('Whether commands have a sandbox', SandboxStatus),
    'GET /api/settings': owner('The settings, with secrets hidden', Settings),
    'PATCH /api/settings': owner('Change the settings', Settings, {
      body: z
        .looseObject({})
        .describe('A JSON merge patch. Null restores a default, and a hidden secret stays as it is.'),
    }),
  },
  Tokens: {
    'GET /api/tokens': owner('The named tokens', TokenList),
    'POST /api/tokens': owner('Make a token', IssuedToken, { body: NewToken }),
    'DELETE /api/tokens/:name': owner('Revoke a token, and close its sockets', TokenList),
  },
  Conversations: {
    'GET /api/conversations': viewer(
      'Those that you see, the most recently active first',
      z.object({ conversations: z.array(Listing) }),
    ),
    'GET /api/search': viewer('The newest 50 texts that hold every word', z.object({ hits: z.array(SearchHit) }), {
      query: SearchQuery,
    }),
    'POST /api/conversations/import': owner(
      'Store an export as a new conversation',
      z.object({ conversation: z.string() }),
      {
        ...inWorkspace,
        body: 'application/jsonl',
      },
    ),
    'GET /api/conversations/:id/export': viewer('The whole conversation', ['text/markdown', 'application/jsonl'], {
      query: ExportQuery,
    }),
    'GET /api/conversations/:id/context': viewer("What an agent's model was last sent", AgentContext, {
      query: ContextQuery,
    }),
    'GET /api/conversations/:id/changes': viewer('The files that the team has changed', Changes, {
      query: ChangesQuery,
    }),
    'GET /api/conversations/:id/diff': viewer("One of them, from before the team's changes to now", FileDiff, {
      query: DiffQuery,
    }),
    'GET /api/conversations/:id/findings': viewer('Its findings, oldest first', findings, asDownload),
    'GET /api/conversations/:id/file': operator('A file of its workspace', [...FILE_TYPES], { query: FileQuery }),
    'POST /api/conversations/:id/attachments': operator('Upload a file for a message', Attachment, {
      query: AttachmentQuery,
      body: BYTES,
    }),
    'GET /api/conversations/:id/servers': operator('What its sandboxed commands listen on', ServerList),
  },
  'Roles, skills and workflows': {
    'GET /api/roles': operator("A workspace's roles", RoleList, inWorkspace),
    'GET /api/roles/:role/dashboard': viewer(
      "A role's runs in the conversations that you see",
      RoleDashboard,
      inWorkspace,
    ),
    'GET /api/roles/:role/findings': viewer('Its findings in them, oldest first', findings, {
      query: RoleFindingsQuery,
    }),
    'GET /api/roles/:role/knowledge': owner("A role's documents", Documents, inWorkspace),
    'POST /api/roles/:role/knowledge': owner('Add a document, in place of any of that name', Documents, {
      query: DocumentQuery,
      body: BYTES,
    }),
    'DELETE /api/roles/:role/knowledge': owner('Remove a document', Documents, { query: DocumentQuery }),
    'GET /api/skills': operator("A workspace's skills", SkillList, inWorkspace),
    'GET /api/workflows': operator("A workspace's workflows", WorkflowList, { query: WorkflowsQuery }),
    'POST /api/workflows/parse': owner('Read the text of a WORKFLOW.md', ParsedWorkflow, { body: WorkflowText }),
  },
  Studio: {
    'GET /api/studio/:kind': owner('The files of a kind: `role`, `skill` or `workflow`', DefinitionList, inWorkspace),
    'POST /api/studio/:kind': owner('Make a file; 409 if that place has its name', DefinitionFile, {
      ...inWorkspace,
      body: CreateFile,
    }),
    'POST /api/studio/:kind/check': owner('Check a text; 200 for a faulty one too', Checked, {
      ...inWorkspace,
      body: CheckFile,
    }),
    'POST /api/studio/:kind/duplicate': owner('Copy a file under a new name', DefinitionFile, {
      ...inWorkspace,
      body: DuplicateFile,
    }),
    'GET /api/studio/:kind/file': owner('Read a file', DefinitionFile, { query: DefinitionQuery }),
    'PUT /api/studio/:kind/file': owner('Save a file; 409 if it changed since it was read', DefinitionFile, {
      query: DefinitionQuery,
      body: SaveFile,
    }),
    'DELETE /api/studio/:kind/file': owner('Delete a file', DefinitionList, { query: DefinitionQuery }),
  },
  Models: {
    'GET /api/models': operator('The model library, without keys', LibraryView),
    'GET /api/models/providers': owner(
      'The providers that Muster knows',
      z.object({ providers: z.array(ProviderInfo) }),
    ),
    'PUT /api/models/entry': owner('Add or replace an entry. The first becomes the default', LibraryView, {
      body: SaveEntry,
    }),
    'DELETE /api/models/entry': owner('Remove an entry, and the choices that name it', LibraryView, {
      query: EntryQuery,
    }),
    'PUT /api/models/choices': owner('Replace the given choices. Null unsets a default', LibraryView, {
      body: SaveChoices,
    }),
    'POST /api/models/offered': owner('Ask a provider for its models', OfferedModels, { body: ListOffered }),
    'POST /api/models/test': owner('Ask `entry`, or else the model `name`, for one tool call', ModelTest, {
      body: TestModel,
    }),
  },
  'MCP servers': {
    'GET /api/mcp': owner("A workspace's MCP servers", McpList, inWorkspace),
    'PUT /api/mcp/:name': owner("Add or change one in the data folder's mcp.json", McpList, {
      ...inWorkspace,
      body: McpEntry,
    }),
    'DELETE /api/mcp/:name': owner('Remove one from that file', McpList, inWorkspace),
    'POST /api/mcp/:name/connect': owner(
      'Start or restart one, and wait until it connects or fails',
      McpList,
      inWorkspace,
    ),
  },
  Schedules: {
    'GET /api/schedules': owner('The schedules', z.object({ schedules: z.array(Schedule) })),
    'GET /api/schedules/unread': owner('The runs that nobody has read', UnreadRuns),
    'POST /api/schedules/preview': owner(
      'The next five times of a rule, at most',
      z.object({ next: z.array(z.number()) }),
      { body: Timing },
    ),
    'POST /api/schedules': owner('Make a schedule', Schedule, { body: ScheduleFields }),
    'PUT /api/schedules/:id': owner('Replace its fields', Schedule, { body: ScheduleFields }),
    'DELETE /api/schedules/:id': owner('Delete it', z.object({})),
    'POST /api/schedules/:id/pause': owner('Pause it', Schedule),
    'POST /api/schedules/:id/resume': owner('Resume it', Schedule),
    'POST /api/schedules/:id/run': owner('Run it now', Schedule),
    'POST /api/schedules/:id/read': owner('Mark one run as read, or all', Schedule, { body: ReadMark }),
  },
};

export const routeNamed = (name: string): Route | undefined =>
  Object.values(ROUTES).find((routes) => Object.hasOwn(routes, name))?.[name];
