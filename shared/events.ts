import { z } from 'zod';
import { PERMISSION_MODES } from './names.ts';

const count = z.number().int().nonnegative();

export const Permissions = z.enum(PERMISSION_MODES);
export const Supervision = z.enum(['results', 'every-round']);

export const Status = z.enum(['working', 'needs_user', 'paused', 'idle']);
export type Status = z.infer<typeof Status>;

export const AgentStatus = z.enum(['queued', 'working', 'waiting', 'idle', 'failed', 'dismissed']);
export type AgentStatus = z.infer<typeof AgentStatus>;

export const Outcome = z.enum(['ok', 'error', 'denied', 'skipped', 'interrupted', 'unknown']);
export type Outcome = z.infer<typeof Outcome>;

/** `input` includes `cached`. */
export const Usage = z.object({ input: count, cached: count, output: count, estimated: z.boolean() });
export type Usage = z.infer<typeof Usage>;

/** Model calls, and seconds of work, for one task or user message. */
export const Allowance = z.object({ maxTurns: count.optional(), timeout: z.number().positive().optional() });
export type Allowance = z.infer<typeof Allowance>;

export const Mail = z.object({
  message: z.string(),
  from: z.string(),
  to: z.string(),
  kind: z.enum(['user', 'task', 'note', 'question', 'answer', 'result', 'failure', 'notice']),
  text: z.string(),
  /** `now` interrupts the recipient, `wake` wakes it, `after` waits for its turn to end, and `quiet` for its next step. */
  urgency: z.enum(['now', 'wake', 'after', 'quiet']),
  /** The id of the task that this opens or closes. */
  task: z.string().optional(),
  allowance: Allowance.optional(),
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

/** What an agent took from its role. It is logged so that editing the file cannot rewrite a history. */
export const Setup = z.object({
  prompt: z.string(),
  tools: z.array(z.string()),
  /** Ids of the roles that it may assign work to; `*` is any. */
  delegates: z.array(z.string()),
  allowance: Allowance,
});
export type Setup = z.infer<typeof Setup>;

export const Approval = z.object({
  approval: z.string(),
  agent: z.string(),
  call: z.string(),
  tool: z.string(),
  arguments: z.string(),
});

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });
const agent = z.string();

export const TeamEvent = z.discriminatedUnion('type', [
  event('conversation.created', {
    workspace: z.string(),
    permissions: Permissions,
    supervision: Supervision,
    budget: count.optional(),
    /** The scripted demo model plays every agent. */
    demo: z.boolean().optional(),
  }),
  event('conversation.state', { state: Status, reason: z.string().optional() }),
  event('conversation.resumed', { budget: count.optional() }),
  /** The server came back to work that it had left unfinished. */
  event('conversation.recovered', {}),
  event('conversation.renamed', { title: z.string() }),

  event('agent.spawned', { agent, role: z.string(), parent: agent.optional(), setup: Setup }),
  /** The agent's role file changed. */
  event('agent.configured', { agent, setup: Setup }),
  event('agent.state', { agent, state: AgentStatus }),
  /** The agent's turn was ended for it. It keeps its context. */
  event('agent.stopped', { agent, reason: z.string(), failed: z.boolean() }),

  event('message.queued', Mail.shape),
  /** With `call`, the message is that waiting call's result. */
  event('message.delivered', { message: z.string(), agent, call: z.string().optional() }),
  event('message.edited', { message: z.string(), agent, text: z.string() }),
  event('message.withdrawn', { message: z.string(), agent }),

  /** One attempt at a model call. It also marks how far the leader has read the team's progress. */
  event('round.started', {
    agent,
    round: count,
    /** Facts that changed since the agent was last told them, such as the date and the roles on offer. */
    news: z.string().optional(),
    /** The agent is about to be stopped for repeating itself. */
    warning: z.string().optional(),
    /** This round summarises the agent's old history, and has no text of its own. */
    summary: z.boolean().optional(),
  }),
  event('round.finished', {
    agent,
    round: count,
    text: z.string(),
    reasoning: z.string().optional(),
    calls: z.array(Call),
    interrupted: z.boolean(),
    /** A failed attempt, kept out of context. */
    discarded: z.boolean().optional(),
    error: z.string().optional(),
    /** When the next attempt is due. */
    retryAt: z.number().optional(),
    /** The request was too long for the model. */
    overflow: z.boolean().optional(),
    usage: Usage,
  }),
  /** `summary` replaces the agent's history, except for the last `kept` messages and up to `quoteLimit` characters of mail. */
  event('context.compacted', { agent, summary: z.string(), kept: count, quoteLimit: count }),

  event('tool.started', { agent, call: z.string(), tool: z.string() }),
  event('tool.finished', {
    agent,
    call: z.string(),
    tool: z.string(),
    outcome: Outcome,
    output: z.string(),
    /** The command still runs. An `awaited` one was moved there by the server, and holds back the agent's result. */
    job: z.enum(['background', 'awaited']).optional(),
  }),

  event('approval.requested', Approval.shape),
  /** `by: system` withdraws a request whose call will no longer run. */
  event('approval.decided', {
    approval: z.string(),
    allow: z.boolean(),
    by: z.enum(['user', 'system']),
    comment: z.string().optional(),
  }),

  event('workflow.state', { node: z.string(), status: z.enum(['running', 'done', 'failed', 'left']) }),
]);
export type TeamEvent = z.infer<typeof TeamEvent>;
export type EventOf<Type extends TeamEvent['type']> = Extract<TeamEvent, { type: Type }>;

/** An event in its place in the journal. `at` is in milliseconds since 1970. */
export const Entry = z.object({ seq: count, at: count.max(8.64e15), event: TeamEvent });
export type Entry = z.infer<typeof Entry>;
