import { z } from 'zod';
import { GoalStatus, Review } from './process-state.ts';
import {
  AgentStatus,
  Approval,
  Call,
  count,
  Image,
  Mail,
  Outcome,
  Permissions,
  person,
  Replay,
  Setup,
  Status,
  Supervision,
  Thinking,
  Usage,
} from './records.ts';
import { TeamPart } from './team-state.ts';
import { Workflow, WorkflowStatus } from './workflow.ts';

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });
const agent = z.string();

const Terms = {
  workspace: z.string(),
  permissions: Permissions,
  supervision: Supervision,
  budget: count.optional(),
  budgetUsd: z.number().optional(),
  /** The model of every agent whose role names none. */
  model: z.string().optional(),
  /** The scripted demo model plays every agent. */
  demo: z.boolean().optional(),
  creator: z.string().optional(),
};

export const TeamEvent = z.discriminatedUnion('type', [
  event('conversation.created', Terms),
  event('conversation.state', { state: Status, reason: z.string().optional(), person }),
  event('conversation.resumed', { budget: count.optional(), budgetUsd: z.number().optional(), person }),
  /** `forget` drops the approvals that were given for the conversation. */
  event('conversation.configured', { permissions: Permissions.optional(), forget: z.boolean().optional(), person }),
  event('conversation.shared', { shared: z.boolean(), person }),
  /** Files and agents went back to how they stood after event `to`. Spend and settings stay as they are now. */
  event('conversation.rewound', { to: count, team: TeamPart, files: z.array(z.string()), person }),
  /** What came before is a fork or an import. It works under these terms, and none of its approvals carries over. */
  event('conversation.copied', Terms),
  /** The server came back to work that it had left unfinished. */
  event('conversation.recovered', { handedOver: z.boolean().optional() }),
  event('conversation.renamed', { title: z.string(), person }),

  /** `checkout` names the copy of the workspace that it works in, if it is isolated. */
  event('agent.spawned', {
    agent,
    role: z.string(),
    parent: agent.optional(),
    checkout: z.string().regex(/^\d+$/).optional(),
    setup: Setup,
    /** The values of `{{date}}` and the like in its prompt. */
    variables: z.record(z.string(), z.string()).optional(),
  }),
  /** The user or a task chose the agent's model or thinking mode, over its role's. */
  event('agent.switched', { agent, model: z.string().optional(), thinking: Thinking.optional(), person }),
  /** The agent's role file changed or, with `role`, it handed off to another. */
  event('agent.configured', { agent, setup: Setup, role: z.string().optional() }),
  event('agent.state', { agent, state: AgentStatus }),
  /** The agent's turn was ended for it. It keeps its context. */
  event('agent.stopped', { agent, reason: z.string(), failed: z.boolean(), person }),

  event('message.queued', Mail.shape),
  /** With `call`, the message is that waiting call's result. */
  event('message.delivered', { message: z.string(), agent, call: z.string().optional() }),
  event('message.edited', { message: z.string(), agent, text: z.string(), person }),
  event('message.withdrawn', { message: z.string(), agent, person }),
  /** The message has passed its recipient's guardrails, as `text` if they changed it. */
  event('message.screened', { message: z.string(), agent, text: z.string().optional() }),

  /** One attempt at a model call. It also marks how far the leader has read the team's progress. */
  event('round.started', {
    agent,
    round: count,
    model: z.string(),
    /** The model's context window, in tokens. */
    window: count,
    /** Facts that changed since the agent was last told them, such as the date and the roles on offer. */
    news: z.record(z.string(), z.string()).optional(),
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
    replay: Replay.optional(),
    /** Something that the user should know of a reply that did complete. */
    warning: z.string().optional(),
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

  /** A member's final reply has gates to pass before it is a result. */
  event('result.offered', { agent, round: count, text: z.string() }),
  /** A gate sent a result or a reply back. */
  event('result.returned', { agent, reason: z.string() }),
  /** The first agent's final reply passed. A member's passing is its `result` mail. */
  event('result.accepted', { agent }),
  event('check.finished', { agent, task: z.string(), command: z.string(), pass: z.boolean(), output: z.string() }),
  event('review.started', Review.shape),
  event('verdict.given', { agent, pass: z.boolean().optional(), reason: z.string() }),
  /** No `pass` is no verdict. A guardrail's check of `agent` has no reviewer of its own, and so has its `usage` here. */
  event('review.finished', {
    agent,
    role: z.string(),
    reviewer: z.string().optional(),
    subject: z.string().optional(),
    pass: z.boolean().optional(),
    reason: z.string(),
    usage: Usage.optional(),
  }),
  event('plan.approved', { agent }),

  /** A `harmless` call has no effect that a crash could leave in doubt. */
  event('tool.started', { agent, call: z.string(), tool: z.string(), harmless: z.boolean().optional() }),
  event('tool.finished', {
    agent,
    call: z.string(),
    tool: z.string(),
    outcome: Outcome,
    output: z.string(),
    images: z.array(Image).optional(),
    /** The command still runs. An `awaited` one was moved there by the server, and holds back the agent's result. */
    job: z.enum(['background', 'awaited']).optional(),
  }),

  event('approval.requested', Approval.shape),
  /** `by: system` withdraws a request that no longer needs a person. */
  event('approval.decided', {
    approval: z.string(),
    allow: z.boolean(),
    by: z.enum(['user', 'reviewer', 'system']),
    person,
    comment: z.string().optional(),
    /** It holds for the rest of the conversation. */
    remember: z.boolean().optional(),
  }),

  event('workflow.started', { workflow: Workflow }),
  event('workflow.state', { node: z.string(), status: WorkflowStatus, reason: z.string().optional() }),
  event('stage.reported', { node: z.string(), summary: z.string() }),
  event('stage.judged', { node: z.string(), pass: z.boolean() }),
  event('goal.state', { text: z.string(), status: GoalStatus, reason: z.string().optional() }),
]);
export type TeamEvent = z.infer<typeof TeamEvent>;
export type EventOf<Type extends TeamEvent['type']> = Extract<TeamEvent, { type: Type }>;

/** An event in its place in the journal. `at` is in milliseconds since 1970. */
export const Entry = z.object({ seq: count, at: count.max(8.64e15), event: TeamEvent });
export type Entry = z.infer<typeof Entry>;

/** What a conversation starts with. */
export type Terms = Omit<EventOf<'conversation.created'>, 'type'>;
