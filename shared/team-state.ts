import { z } from 'zod';
import { AgentStatus, Allowance, Approval, Call, Mail, Permissions, Status, Supervision, Usage } from './events.ts';

/** A call of the agent's latest round that has no outcome yet. */
const OpenCall = Call.extend({
  startedAt: z.number().optional(),
  approved: z.boolean().optional(),
  /** The task or question, by message id, whose reply it waits for. */
  waitsFor: z.string().optional(),
});
export type OpenCall = z.infer<typeof OpenCall>;

/** A task or a question that awaits its reply. */
const Request = Mail.extend({ read: z.boolean() });
export type Request = z.infer<typeof Request>;

const Agent = z.object({
  name: z.string(),
  role: z.string(),
  parent: z.string().optional(),
  state: AgentStatus,
  /** Why it last failed, until it works again. */
  failure: z.string().optional(),
  /** Mail that has not entered its context. */
  inbox: z.array(Mail.extend({ at: z.number() })),
  /** Its model owes another reply. */
  inTurn: z.boolean(),
  /** The model call in flight. */
  round: z.object({ number: z.number(), summary: z.boolean() }).optional(),
  calls: z.array(OpenCall),
  /** Its commands that run in the background. */
  jobs: z.array(z.object({ call: z.string(), arguments: z.string(), awaited: z.boolean() })),
  /** It has read a user's message and completed no round since. */
  owesUser: z.boolean(),
  /** Tasks closed by a stop or failure, which a user's message reopens. */
  unfinished: z.array(Request),
  allowance: Allowance,
  /** Model calls and milliseconds used of its allowance. */
  turns: z.number(),
  elapsed: z.number(),
  /** Model calls that failed in a row, and when to try again. */
  attempts: z.number(),
  retryAt: z.number().optional(),
  usage: Usage,
});
export type Agent = z.infer<typeof Agent>;

/** Everything that is true of a conversation now, as a projection of its events. Plain data, so it can be sent. */
export const TeamState = z.object({
  seq: z.number(),
  at: z.number(),
  title: z.string(),
  workspace: z.string(),
  permissions: Permissions,
  supervision: Supervision,
  demo: z.boolean(),
  state: Status,
  /** Why the conversation is paused, for as long as it is. */
  paused: z.string().optional(),
  /** The live agents, the leader first. */
  agents: z.array(Agent),
  dismissed: z.array(z.string()),
  requests: z.array(Request),
  approvals: z.array(Approval),
  /** The last number given to each. */
  counts: z.object({ rounds: z.number(), messages: z.number(), tasks: z.number() }),
  usage: Usage,
  /** The user's limit for the whole conversation, in tokens. */
  budget: z.number().optional(),
  /** Tokens as budgets count them, in all and since the user last spoke or resumed. */
  spent: z.number(),
  spentUnattended: z.number(),
});
export type TeamState = z.infer<typeof TeamState>;
