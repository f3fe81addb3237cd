// MCP servers. The master switch (`mcp.enabled`) and trust (`trusted`) are in the settings.
import { z } from 'zod';
import { InWorkspace } from './conversations.ts';
import { response } from './response.ts';

const texts = z.record(z.string().min(1), z.string());

/**
 * Either `command` or `url`. Values may hold `${VARIABLE}`. A secret is shown as `HIDDEN`, alone or within a longer
 * value, and a value that is sent back as it was shown keeps its secret.
 */
export const McpEntry = z.strictObject({
  command: z.string().trim().min(1).optional(),
  args: z.array(z.string()).optional(),
  env: texts.optional(),
  cwd: z.string().optional(),
  url: z.string().trim().min(1).optional(),
  headers: texts.optional(),
  oauth: z
    .strictObject({ clientId: z.string(), clientSecret: z.string(), scope: z.string() })
    .partial()
    .optional()
    .describe('For a server that does not let Muster register itself, or that needs certain scopes.'),
  roots: z
    .boolean()
    .optional()
    .describe('Whether it is told to work in the workspace. Unless given, it is if `args` name no folder.'),
  enabled: z.boolean().optional(),
  timeoutSeconds: z
    .number()
    .positive()
    .max(86_400)
    .optional()
    .describe('How long a call may go without an answer or a report of progress. 25 unless given.'),
  includeTools: z.array(z.string()).optional(),
  excludeTools: z.array(z.string()).optional(),
});
export type McpEntry = z.infer<typeof McpEntry>;

/** A client's own servers, such as an editor's, by name. Their values are taken as they are. */
export const LentServers = z.object({ servers: z.record(z.string(), McpEntry) });
export type LentServers = z.infer<typeof LentServers>;

const McpServer = response(() => ({
  name: z.string(),
  source: z
    .enum(['user', 'workspace', 'plugin', 'role'])
    .describe("Only the user's servers can be changed through the API."),
  role: z.string().optional().describe('The role whose file declares it, and whose agents alone have it.'),
  file: z.string(),
  state: z
    .enum(['idle', 'connecting', 'connected', 'failed', 'needs-sign-in', 'needs-trust', 'disabled', 'shadowed'])
    .describe(
      '`idle` starts when it is needed. `needs-trust` is held back only because the workspace is not trusted, `disabled` by its entry or the master switch, and `shadowed` by a server of the same name in a stronger file.',
    ),
  error: z.string().optional().describe('Why it failed.'),
  signedIn: z
    .boolean()
    .optional()
    .describe('Whether Muster holds an OAuth token for it. Absent if it has not asked for one.'),
  runs: z
    .string()
    .describe(
      'The command line that it runs, with its `env`, or the address that it contacts. Show it when asking for trust.',
    ),
  entry: McpEntry,
  tools: z
    .array(z.object({ name: z.string(), description: z.string(), readOnly: z.boolean() }))
    .describe('As last seen, under the names that models call. Empty until it has once connected.'),
}));
export type McpServer = z.infer<typeof McpServer>;

export const McpList = response(() => ({
  workspace: z.string().describe('Its real path, as `trusted` in the settings names it.'),
  trusted: z.boolean(),
  enabled: z.boolean().describe('The master switch.'),
  servers: z.array(McpServer),
  refused: z
    .array(z.object({ file: z.string(), name: z.string().optional(), reason: z.string() }))
    .describe('Files that cannot be read, and entries (with a `name`) that cannot be used.'),
}));
export type McpList = z.infer<typeof McpList>;

export const WhichServer = InWorkspace.extend({ role: z.string().optional().describe("For a role's own server.") });

export const SignInStart = z.strictObject({
  redirectUrl: z.url({ protocol: /^https?$/ }).describe('Where the browser returns to afterwards.'),
});
export const SignInPage = response(() => ({ url: z.string().describe('Where to send the browser.') }));
export type SignInPage = z.infer<typeof SignInPage>;

export const SignInEnd = z.strictObject({ query: z.string().describe('The query that the browser returned with.') });
