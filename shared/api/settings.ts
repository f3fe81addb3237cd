import { z } from 'zod';
import { Permissions, Supervision } from '../protocol/records.ts';
import { ActionKind, RulePattern } from '../protocol/rules.ts';
import { clip } from '../util/text.ts';
import { PACKAGE_REGISTRIES } from './package-registries.ts';

const limit = (value: number) => z.number().int().positive().default(value);

export const Limits = z.strictObject({
  /** Members that work at once. The rest queue. */
  workingMembers: limit(5),
  liveMembers: limit(20),
  /** Levels of delegation below the leader. */
  depth: limit(3),
  /** Model calls for one task or user message, unless the role or task says otherwise. */
  maxTurns: limit(100),
  /** Attempts at a model call that keeps failing. */
  attempts: limit(5),
  /** Tokens that a team may spend since the user last spoke or resumed, unless the conversation has a budget. */
  unattendedTokens: limit(10_000_000),
  /** The same call with the same result this many times in a row stops an agent. It gets a warning two calls before that. */
  repeatedCalls: limit(5),
  /** The conversation pauses after agents have woken each other this many times with no progress. */
  messagesWithoutProgress: limit(30),
  /** How long `ask` blocks on another agent. */
  askSeconds: limit(600),
  /** The share of the computer's memory that one command may use. */
  commandMemoryPercent: limit(75),
  /** The processes and threads of one command. */
  commandProcesses: limit(10_000),
  /** A conversation's own /tmp and home folder together. */
  temporaryMegabytes: limit(50_000),
});
export type Limits = z.infer<typeof Limits>;

/** A host's name, `*.` and a name for its subdomains, or either with `:PORT`. */
const hosts = z.array(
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

/** settings.json. It is strict, because a misspelt limit that is silently ignored is a limit that does not hold. */
export const Settings = z.strictObject({
  permissions: Permissions.default('workspace'),
  supervision: Supervision.default('results'),
  limits: Limits.prefault({}),
  /** What commands in the sandbox may reach without asking. */
  hosts: hosts.default(PACKAGE_REGISTRIES),
  /** `url` is SearXNG's address, and replaces the usual one of the others. */
  search: z
    .strictObject({
      provider: z.enum(['searxng', 'brave', 'tavily']),
      url: z.url({ protocol: /^https?$/, error: 'must begin with http:// or https://' }).optional(),
      apiKey: secret.optional(),
    })
    .optional(),
  mcp: z.strictObject({ enabled: z.boolean().default(true) }).prefault({}),
  /** By role id: hosts that its web tools may reach unasked, and secrets that they may send to those hosts. */
  grants: z
    .record(z.string(), z.strictObject({ hosts: hosts.default([]), secrets: z.record(z.string(), secret).default({}) }))
    .default({}),
  skills: z
    .strictObject({
      disabled: z.array(z.string()).default([]),
      /** Point out to agents the skills that seem to fit their work. */
      suggest: z.boolean().default(false),
      /** By tool name or pattern: the skill that must be activated before it is used. */
      guards: z.record(z.string(), z.string()).default({}),
    })
    .prefault({}),
  /** In Claude Code's form. Each is checked apart, so that a broken one harms no other. */
  hooks: z.record(z.string(), z.unknown()).optional(),
  /** Hooks that run outside the sandbox, each by its command and its file, which is this one by default. */
  unsandboxedHooks: z.array(z.strictObject({ command: z.string(), file: z.string().optional() })).optional(),
  notify: z.array(Receiver).default([]),
  /** A conversation with no event for this many days is deleted, unless it is working. */
  retentionDays: z.number().int().positive().optional(),
  /** Workspaces whose own hooks, `allow` rules, MCP servers and overrides of the leader take effect. */
  trusted: z.array(z.string()).default([]),
  /** By workspace: what is allowed there without asking. `by` is who kept it. */
  approvals: z
    .record(z.string(), z.array(z.strictObject({ kind: ActionKind, pattern: RulePattern, by: z.string().optional() })))
    .default({}),
});
export type Settings = z.infer<typeof Settings>;
