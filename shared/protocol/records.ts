// The records that events and state are made of.
import { z } from 'zod';
import { PERMISSION_MODES } from './names.ts';
import { ActionKind, Rule } from './rules.ts';

export const count = z.number().int().nonnegative();

export const person = z.string().optional().describe('The name of the person who did this.');

export const Permissions = z.enum(PERMISSION_MODES);
export const Supervision = z.enum(['results', 'every-round']);

export const Status = z.enum(['working', 'needs_user', 'paused', 'idle']);
export type Status = z.infer<typeof Status>;

export const AgentStatus = z.enum(['queued', 'working', 'waiting', 'idle', 'failed', 'dismissed']);
export type AgentStatus = z.infer<typeof AgentStatus>;

export const Outcome = z.enum(['ok', 'error', 'denied', 'skipped', 'interrupted', 'unknown']);
export type Outcome = z.infer<typeof Outcome>;

export const Usage = z.object({
  input: count.describe('Includes `cached` and `written`.'),
  cached: count,
  written: count.optional().describe("Input that was written to the provider's cache, where that has its own price."),
  output: count,
  estimated: z.boolean(),
  usd: z.number().optional().describe('The cost, as far as prices are known.'),
  unpriced: z.boolean().optional().describe('Some of it has no known price.'),
});
export type Usage = z.infer<typeof Usage>;

/** Model calls, and seconds of work, for one task or user message. */
export const Allowance = z.object({ maxTurns: count.optional(), timeout: z.number().positive().optional() });
export type Allowance = z.infer<typeof Allowance>;

/** `data` is base64. */
export const Image = z.object({
  mediaType: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
  data: z.string(),
});
export type Image = z.infer<typeof Image>;

export const Thinking = z.enum(['fast', 'thinking']);
export type Thinking = z.infer<typeof Thinking>;

/** What a provider needs back with a reply in later requests, such as signed reasoning. Only the model `for` gets it. */
export const Replay = z.object({ for: z.string(), data: z.unknown() });
export type Replay = z.infer<typeof Replay>;

export const Mail = z.object({
  message: z.string(),
  from: z.string(),
  to: z.string(),
  person,
  kind: z.enum(['user', 'task', 'note', 'question', 'answer', 'result', 'failure', 'notice']),
  text: z.string(),
  filled: z.string().optional().describe('What the recipient reads in place of `text`, after `message.filled`.'),
  urgency: z
    .enum(['now', 'wake', 'after', 'quiet'])
    .describe(
      '`now` interrupts the recipient, `wake` wakes it, `after` waits for its turn to end, and `quiet` for its next step.',
    ),
  attachments: z
    .array(z.string())
    .optional()
    .describe('Paths of the files that the user attached. `images` has the content of those that are images.'),
  images: z.array(Image).optional(),
  files: z.array(z.string()).optional().describe('Files that the member reads with this task.'),
  remarks: z
    .array(z.string())
    .optional()
    .describe("The server's own words beside it, such as what was merged. `text` is the sender's alone."),
  guidance: z
    .array(z.string())
    .optional()
    .describe(
      'Further words of the server, such as how to reply. They are for the model, so a client need not show them.',
    ),
  after: z
    .array(z.string())
    .optional()
    .describe('This task starts when those have finished, and is given their results.'),
  check: z.string().optional().describe('This task is done only when that command passes. On a result, it has passed.'),
  stage: z.boolean().optional().describe("The workflow's current node waits for the reply to this."),
  choices: z
    .array(z.object({ value: z.string(), label: z.string(), hint: z.string() }))
    .optional()
    .describe("The answers on offer to this question. Send one's `value`, or any other words."),
  skills: z.array(z.string()).optional().describe('Skills that come with it.'),
  plan: z.boolean().optional().describe('This question is a plan to approve.'),
  task: z.string().optional().describe('The id of the task that this opens or closes.'),
  allowance: Allowance.optional(),
  usage: Usage.optional().describe('What the member spent on the task that this closes.'),
  replyTo: z.string().optional().describe('The task or question, by message id, that this closes.'),
  call: z
    .string()
    .optional()
    .describe("The sender's call that blocks until the reply comes or, after an answer, other mail."),
  awaitedIn: count.optional().describe('The round of that call, if this is a task.'),
  during: z.string().optional().describe('The running call that asks this question. The answer goes to it alone.'),
  round: count.optional().describe("The sender's round whose text this repeats."),
  job: z.string().optional().describe('The background command whose end this reports.'),
  send: z
    .object({ id: z.string(), digest: z.string() })
    .optional()
    .describe('The `send` that made this, by which a repeat is known.'),
});
export type Mail = z.infer<typeof Mail>;

/** `call` is unique in the conversation. Providers reuse their own ids, so those are only echoed back. */
export const Call = z.object({
  call: z.string(),
  providerId: z.string(),
  tool: z.string(),
  arguments: z.string(),
  via: z
    .string()
    .optional()
    .describe('The tool through which the model called this one, which its request did not list.'),
});
export type Call = z.infer<typeof Call>;

/** What the team's own bookkeeping, or the page, needs to know of a call. Its tool declares them. */
export const Trait = z
  .enum(['writes', 'polls', 'finds-urls', 'activates-skill', 'not-set-up'])
  .describe(
    '`writes` counts as progress. `polls` looks at running commands, so it may repeat itself. An agent cannot have made up the URLs in the result of `finds-urls`. `activates-skill` makes the skill that it names active. `not-set-up` fails for lack of a setting.',
  );
export type Trait = z.infer<typeof Trait>;

/** Something that a hook did. One that runs and has nothing to say leaves no record. */
export const HookAct = z.object({
  event: z.string().describe("By Claude Code's name, such as `PreToolUse`."),
  hook: z.string().describe('The name of its script or function, and where it is configured.'),
  call: z.string().optional(),
  effect: z
    .enum(['blocked', 'asked', 'allowed', 'changed', 'informed', 'said', 'stopped', 'failed'])
    .describe("With `informed`, `text` joins the agent's context. With `said`, it is for people alone."),
  text: z.string(),
});
export type HookAct = z.infer<typeof HookAct>;

/** A check on what an agent reads or says: a regular expression, or the judgement of another role. */
export const Guardrail = z.object({
  on: z.enum(['input', 'output']),
  pattern: z.string().optional(),
  role: z.string().optional(),
  rule: z
    .string()
    .optional()
    .describe('The rule in words: for that role to judge by, and to say why the guardrail acted.'),
  action: z.enum(['block', 'redact', 'ask']),
});
export type Guardrail = z.infer<typeof Guardrail>;

/** What an agent took from its role. It is logged so that editing the file cannot rewrite a history. */
export const Setup = z.object({
  prompt: z.string(),
  tools: z.array(z.string()),
  delegates: z.array(z.string()).describe('Ids of the roles that it may assign work to; `*` is any.'),
  allowance: Allowance,
  rules: z.array(Rule).optional().describe('Narrows what its tools may do. The last rule that matches counts.'),
  permissionMode: z
    .enum([...PERMISSION_MODES, 'dontAsk'])
    .optional()
    .describe("Counts where it is stricter than the conversation's mode. `dontAsk` denies what would be asked."),
  mcp: z
    .array(z.string())
    .optional()
    .describe('Patterns of the MCP tools that it gets; a leading `!` takes them away. The last that matches counts.'),
  untrusted: z
    .boolean()
    .optional()
    .describe(
      "The role came from a workspace that the user has not trusted, so the owner's grants to its id do not apply.",
    ),
  source: z.string().optional().describe("A digest of the path of the role's file, which tells namesakes apart."),
  output: z.record(z.string(), z.unknown()).optional().describe('A JSON Schema that its result must meet.'),
  guardrails: z.array(Guardrail).optional(),
  handoffs: z.array(z.string()).optional().describe('Ids of the roles that it may become, with its history.'),
  plans: z.boolean().optional().describe('It changes nothing until its plan is approved.'),
  reviews: z.boolean().optional().describe('It is a reviewer: it changes nothing, and decides with `verdict`.'),
  commandTimeout: z.number().positive().optional().describe('The most seconds that one of its commands may take.'),
  skills: z.array(z.string()).optional().describe('Skills that it starts with.'),
  model: z.string().optional(),
  thinking: Thinking.optional(),
  sampling: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('Request fields such as `temperature`, by their Chat Completions names.'),
});
export type Setup = z.infer<typeof Setup>;

export const Approval = z.object({
  approval: z.string(),
  agent: z.string(),
  call: z.string().optional().describe('Absent if it is about a text or a review, and not a call.'),
  tool: z.string().describe("The call's tool, or else `review`."),
  arguments: z.string().describe("The call's arguments, or else `{text}`, as JSON."),
  kind: ActionKind.describe('What is asked for. A running call can ask too, as when a command reaches for a host.'),
  target: z.string(),
  caution: z.string().optional(),
  harmless: z.boolean().optional(),
  needsUser: z.boolean().optional().describe('A hook or a rule of the settings asks, so no change of mode allows it.'),
  review: z.boolean().optional().describe('A reviewer has it for now, and the user need not.'),
  verdictOn: z
    .enum(['goal', 'workflow', 'plan'])
    .optional()
    .describe(
      "It stands in for a judge who gave no verdict on the goal, on the workflow's node `target`, or on the plan in the message `target`.",
    ),
  reason: z.string().describe('Why it needs a person.'),
  diff: z.string().optional().describe('The change as a unified diff, for a write.'),
  remember: z
    .array(Rule)
    .describe('What allowing it for the conversation would allow. Empty if it can be allowed only once.'),
});
export type Approval = z.infer<typeof Approval>;
