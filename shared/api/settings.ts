import { z } from 'zod';
import { Permissions, Supervision } from '../protocol/records.ts';
import { ActionKind, RulePattern } from '../protocol/rules.ts';
import { clip } from '../util/text.ts';
import { TEAM_LIMITS, type TeamLimit } from './limits.ts';
import { PACKAGE_REGISTRIES } from './package-registries.ts';

export const Limits = z.strictObject(
  Object.fromEntries(
    Object.entries(TEAM_LIMITS).map(([key, { byDefault }]) => [key, z.number().int().positive().default(byDefault)]),
  ) as Record<TeamLimit, z.ZodDefault<z.ZodNumber>>,
);
export type Limits = z.infer<typeof Limits>;

/** A host's name, `*.` and a name for its subdomains, or either with `:PORT`. */
export const Hosts = z.array(
  z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^(\*\.)?([\w.-]+|\[[\da-f:]+\])(:\d+)?$/, {
      error: ({ input }) =>
        `must be a name such as example.com, *.example.com or example.com:8443, not "${clip(String(input), 60)}"`,
    }),
);
/** A value, or `${VARIABLE}`. */
const secret = z.string().min(1);

export const NotifyFormat = z.enum(['json', 'ntfy', 'slack', 'discord']);
export type NotifyFormat = z.infer<typeof NotifyFormat>;

/** Stands for a stored secret in what the API returns. */
export const HIDDEN = '(hidden)';
export const VARIABLE = /^\$\{(\w+)\}$/;

/** Where notifications go. Whoever has the address can post to it, so it is a secret. */
const Receiver = z.strictObject({
  url: secret.refine((url) => VARIABLE.test(url) || (/^https?:\/\//i.test(url) && URL.canParse(url)), {
    error: 'must begin with http:// or https://, or name a variable',
  }),
  format: NotifyFormat.optional(),
});
export type Receiver = z.infer<typeof Receiver>;

export const NotifyTest = z.object({
  link: z.string().describe('Where the test leads.'),
  results: z.array(z.object({ problem: z.string().optional() })).describe('One for each receiver, in order.'),
});
export type NotifyTest = z.infer<typeof NotifyTest>;

/** Like `describe`, but without the copy of the schema that would add to the start. */
function setting<Schema extends z.ZodType>(description: string, schema: Schema): Schema {
  z.globalRegistry.add(schema, { description });
  return schema;
}

/** settings.json. It is strict, because a misspelt limit that is silently ignored is a limit that does not hold. */
export const Settings = z.strictObject({
  permissions: setting('The permission mode of new conversations.', Permissions.default('workspace')),
  supervision: setting(
    'Whether members wake the leader with their `results`, or after `every-round`.',
    Supervision.default('results'),
  ),
  limits: setting('The limits on a team.', Limits.prefault({})),
  hosts: setting('The hosts that sandboxed commands reach without asking.', Hosts.default(PACKAGE_REGISTRIES)),
  search: setting(
    "The `provider` of web search and its `apiKey`. `url` is SearXNG's address, or replaces another provider's.",
    z
      .strictObject({
        provider: z.enum(['searxng', 'brave', 'tavily']),
        url: z.url({ protocol: /^https?$/, error: 'must begin with http:// or https://' }).optional(),
        apiKey: secret.optional(),
      })
      .optional(),
  ),
  mcp: setting(
    'Whether any MCP server is `enabled`.',
    z.strictObject({ enabled: z.boolean().default(true) }).prefault({}),
  ),
  grants: setting(
    'By role id, the `hosts` that its web tools reach without asking, and the `secrets` that they may send there.',
    z
      .record(
        z.string(),
        z.strictObject({ hosts: Hosts.default([]), secrets: z.record(z.string(), secret).default({}) }),
      )
      .default({}),
  ),
  skills: setting(
    'Which skills are `disabled`, whether to `suggest` skills to agents, and the `guards` that make a tool need a skill first.',
    z
      .strictObject({
        disabled: z.array(z.string()).default([]),
        suggest: z.boolean().default(false),
        guards: z.record(z.string(), z.string()).default({}),
      })
      .prefault({}),
  ),
  // Each hook is checked apart, so that a broken one harms no other.
  hooks: setting("Your hooks, in Claude Code's form.", z.record(z.string(), z.unknown()).optional()),
  unsandboxedHooks: setting(
    'The hooks that run outside the sandbox, each by its `command` and its `file`, which is this one by default.',
    z.array(z.strictObject({ command: z.string(), file: z.string().optional() })).optional(),
  ),
  notify: setting('The receivers of notifications.', z.array(Receiver).default([])),
  retentionDays: setting(
    'A conversation that has been quiet for this many days is deleted, unless it is working.',
    z.number().int().positive().optional(),
  ),
  trusted: setting(
    'The paths of the workspaces whose own hooks, `allow` rules, MCP servers and leaders take effect.',
    z.array(z.string()).default([]),
  ),
  approvals: setting(
    'By workspace, what you have allowed there for good.',
    z
      .record(
        z.string(),
        z.array(z.strictObject({ kind: ActionKind, pattern: RulePattern, by: z.string().optional() })),
      )
      .default({}),
  ),
});
export type Settings = z.infer<typeof Settings>;
