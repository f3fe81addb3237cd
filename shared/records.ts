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
  /** Includes `cached` and `written`. */
  input: count,
  cached: count,
  /** Input that was written to the provider's cache, where that has its own price. */
  written: count.optional(),
  output: count,
  estimated: z.boolean(),
  /** The cost, as far as prices are known. */
  usd: z.number().optional(),
  /** Some of it has no known price. */
  unpriced: z.boolean().optional(),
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
  /** `now` interrupts the recipient, `wake` wakes it, `after` waits for its turn to end, and `quiet` for its next step. */
  urgency: z.enum(['now', 'wake', 'after', 'quiet']),
  /** Workspace paths of the files that the user attached, and the content of those that are images. */
  attachments: z.array(z.string()).optional(),
  images: z.array(Image).optional(),
  /** This task starts when those have finished, and is given their results. */
  after: z.array(z.string()).optional(),
  /** This task is done only when that command passes. */
  check: z.string().optional(),
  /** The workflow's current node waits for the reply to this. */
  stage: z.boolean().optional(),
  /** The answers on offer to this question. Send one's `value`, or any other words. */
  choices: z.array(z.object({ value: z.string(), label: z.string(), hint: z.string() })).optional(),
  /** Skills that come with it. */
  skills: z.array(z.string()).optional(),
  /** This question is a plan to approve. */
  plan: z.boolean().optional(),
  /** The id of the task that this opens or closes. */
  task: z.string().optional(),
  allowance: Allowance.optional(),
  /** What the member spent on the task that this closes. */
  usage: Usage.optional(),
  /** The task or question, by message id, that this closes. */
  replyTo: z.string().optional(),
  /** The sender's call that blocks until the reply comes. */
  call: z.string().optional(),
  /** The sender's round whose text this repeats. */
  round: count.optional(),
  /** The background command whose end this reports. */
  job: z.string().optional(),
  /** The `send` that made this, by which a repeat is known. */
  send: z.object({ id: z.string(), digest: z.string() }).optional(),
});
export type Mail = z.infer<typeof Mail>;

/** `call` is unique in the conversation. Providers reuse their own ids, so those are only echoed back. */
export const Call = z.object({ call: z.string(), providerId: z.string(), tool: z.string(), arguments: z.string() });
export type Call = z.infer<typeof Call>;

/** A check on what an agent reads or says: a regular expression, or the judgement of another role. */
export const Guardrail = z.object({
  on: z.enum(['input', 'output']),
  pattern: z.string().optional(),
  role: z.string().optional(),
  /** The rule in words: for that role to judge by, and to say why the guardrail acted. */
  rule: z.string().optional(),
  action: z.enum(['block', 'redact', 'ask']),
});
export type Guardrail = z.infer<typeof Guardrail>;

/** What an agent took from its role. It is logged so that editing the file cannot rewrite a history. */
export const Setup = z.object({
  prompt: z.string(),
  tools: z.array(z.string()),
  /** Ids of the roles that it may assign work to; `*` is any. */
  delegates: z.array(z.string()),
  allowance: Allowance,
  /** Narrows what its tools may do. The last rule that matches counts. */
  rules: z.array(Rule).optional(),
  /** Patterns of the MCP tools that it gets; a leading `!` takes them away. The last that matches counts. */
  mcp: z.array(z.string()).optional(),
  /** The role came from a workspace that the user has not trusted, so the owner's grants to its id do not apply. */
  untrusted: z.boolean().optional(),
  /** A JSON Schema that its result must meet. */
  output: z.record(z.string(), z.unknown()).optional(),
  guardrails: z.array(Guardrail).optional(),
  /** Ids of the roles that it may become, with its history. */
  handoffs: z.array(z.string()).optional(),
  /** It changes nothing until its plan is approved. */
  plans: z.boolean().optional(),
  /** It is a reviewer: it changes nothing, and decides with `verdict`. */
  reviews: z.boolean().optional(),
  /** The most seconds that one of its commands may take. */
  commandTimeout: z.number().positive().optional(),
  /** Skills that it starts with. */
  skills: z.array(z.string()).optional(),
  model: z.string().optional(),
  thinking: Thinking.optional(),
  /** Request fields such as `temperature`, by their Chat Completions names. */
  sampling: z.record(z.string(), z.unknown()).optional(),
});
export type Setup = z.infer<typeof Setup>;

export const Approval = z.object({
  approval: z.string(),
  agent: z.string(),
  call: z.string(),
  tool: z.string(),
  arguments: z.string(),
  /** What is asked for. A running call can ask too, as when a command reaches for a host. */
  kind: ActionKind,
  target: z.string(),
  caution: z.string().optional(),
  harmless: z.boolean().optional(),
  /** A reviewer has it for now, and the user need not. */
  review: z.boolean().optional(),
  /** Why it needs a person. */
  reason: z.string(),
  /** The change as a unified diff, for a write. */
  diff: z.string().optional(),
  /** What allowing it for the conversation would allow. Empty if it can be allowed only once. */
  remember: z.array(Rule),
});
export type Approval = z.infer<typeof Approval>;
