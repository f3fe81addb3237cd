import { z } from 'zod';

/**
 * `command` runs in the sandbox and `escalate` outside it. `host` is a public host, and `private-host` a loopback or
 * private address. `mcp` is a tool by its full name. `role` is giving work to a role, and `skill` activating one.
 * `review` is text that a gate puts to the user, which no mode or rule decides.
 */
export const ActionKind = z.enum([
  'read',
  'write',
  'command',
  'escalate',
  'host',
  'private-host',
  'mcp',
  'role',
  'skill',
  'review',
]);
export type ActionKind = z.infer<typeof ActionKind>;

/** What a role's scoped grant, or a remembered approval, says of the actions that match `pattern`. */
export const Rule = z.object({ kind: ActionKind, pattern: z.string(), effect: z.enum(['allow', 'ask', 'deny']) });
export type Rule = z.infer<typeof Rule>;

export const CommandTerms = z
  .object({ model: z.string().optional(), allows: z.array(Rule) })
  .describe("What a slash command's header sets for its recipient, until its next message from a person or task.");
export type CommandTerms = z.infer<typeof CommandTerms>;

/** A pattern as a person may type it. */
export const RulePattern = z.string().trim().min(1).max(4000);
