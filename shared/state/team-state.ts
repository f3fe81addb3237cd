import { z } from 'zod';
import {
  AgentStatus,
  Allowance,
  Approval,
  Call,
  Mail,
  Permissions,
  Status,
  Supervision,
  Thinking,
  Trait,
  Usage,
} from '../protocol/records.ts';
import { CommandTerms, Rule } from '../protocol/rules.ts';
import { ProcessState } from './process-state.ts';

/** A call of the agent's latest round that has no outcome yet. */
const OpenCall = Call.extend({
  startedAt: z.number().optional(),
  harmless: z.boolean().optional(),
  traits: z.array(Trait).optional(),
  /** The action that the user allowed. If the call would now do another, it asks again. */
  approved: z.string().optional(),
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
  checkout: z.string().optional(),
  state: AgentStatus,
  /** When it entered that state. */
  since: z.number(),
  /** The model and thinking mode that were chosen for it, in place of its role's. */
  model: z.string().optional(),
  thinking: Thinking.optional(),
  terms: CommandTerms.optional(),
  /** Its latest model call: the model, and how many tokens of the window it filled. */
  context: z.object({ model: z.string(), window: z.number(), tokens: z.number() }).optional(),
  /** Its final reply while gates check it, and how often they have sent one back. */
  offer: z.object({ round: z.number(), text: z.string() }).optional(),
  returns: z.number(),
  /** It is a reviewer, and its decision once it has given one. */
  reviews: z.boolean().optional(),
  verdict: z.object({ pass: z.boolean().optional(), reason: z.string() }).optional(),
  /** `needed` until its plan for the current task is approved. Absent if its role makes no plans. */
  plan: z.enum(['needed', 'approved']).optional(),
  /** Skills that came with its mail, and those that it activated itself. */
  skills: z.array(z.string()),
  activated: z.array(z.string()),
  /** Why it last failed, until it works again. */
  failure: z.string().optional(),
  /** Mail that has not entered its context. */
  inbox: z.array(Mail.extend({ at: z.number(), screened: z.boolean().optional(), callsBegun: z.number().optional() })),
  /** Its model owes another reply. */
  inTurn: z.boolean(),
  /** The model call in flight. */
  round: z.object({ number: z.number(), summary: z.boolean() }).optional(),
  /** The number of its latest round. */
  lastRound: z.number().optional(),
  calls: z.array(OpenCall),
  /** Its commands that run in the background. */
  jobs: z.array(z.object({ call: z.string(), arguments: z.string(), awaited: z.boolean() })),
  /** Who interrupted it and is owed its next reply: the user, or the leader after an urgent note. */
  owesWord: z.string().optional(),
  /** Tasks closed by a stop or failure, which a user's message reopens. */
  unfinished: z.array(Request),
  allowance: Allowance,
  /** It has had a task with limits of its own. Most agents have not, which spares looking for one. */
  hadLimitedTask: z.boolean().optional(),
  /** Model calls and milliseconds used of its allowance. */
  turns: z.number(),
  elapsed: z.number(),
  /** Model calls that failed in a row, and when to try again. */
  attempts: z.number(),
  retryAt: z.number().optional(),
  /** Those that a busy provider turned away, which `attempts` leaves out. */
  busyAttempts: z.number().optional(),
  usage: Usage,
});
export type Agent = z.infer<typeof Agent>;

/** The part of the state that a rewind takes back. */
export const TeamPart = ProcessState.extend({
  /** The live agents, the leader first. */
  agents: z.array(Agent),
  dismissed: z.array(z.string()),
  requests: z.array(Request),
  approvals: z.array(Approval),
});

/** Everything that is true of a conversation now, as a projection of its events. Plain data, so it can be sent. */
export const TeamState = TeamPart.extend({
  seq: z.number(),
  at: z.number(),
  title: z.string(),
  /** A person gave the title, so no rewind takes it back. */
  renamed: z.boolean().optional(),
  workspace: z.string(),
  permissions: Permissions,
  supervision: Supervision,
  demo: z.boolean(),
  /** The team works in a checkout of its own, on a new branch. */
  branch: z.boolean().optional(),
  /** The role that its first agent began with, which a handoff leaves as it is. */
  role: z.string().optional(),
  /** Who started, forked or imported it. With none, it is the owner's. */
  creator: z.string().optional(),
  /** Everyone with a token sees it. */
  shared: z.boolean().optional(),
  /** Whether the team has been let out of the sandbox: at some time `earlier`, or `now` by a remembered approval. */
  lifted: z.enum(['earlier', 'now']).optional(),
  state: Status,
  /** Why the conversation is paused, for as long as it is. */
  paused: z.string().optional(),
  /** The latest pause is for want of a model's prices. */
  unpriced: z.boolean().optional(),
  /** The latest pause is for a rewind that is under way. */
  rewinding: z.boolean().optional(),
  model: z.string().optional(),
  /** What the user has allowed for the whole conversation. */
  rules: z.array(Rule),
  rewinds: z.array(z.object({ seq: z.number(), to: z.number() })),
  /** The `seq` at which it was last forked or imported. */
  copiedAt: z.number().optional(),
  /** The latest user's message, task or rewind. Changes to files are kept under it. */
  epoch: z.number(),
  /** How many of each there have been, which gives the next one its id. */
  counts: z.object({ rounds: z.number(), messages: z.number(), tasks: z.number() }),
  usage: Usage,
  /** The user's limit for the whole conversation, in tokens and in dollars. */
  budget: z.number().optional(),
  budgetUsd: z.number().optional(),
  /** Tokens as budgets count them, in all and since the user last spoke or resumed. */
  spent: z.number(),
  spentUnattended: z.number(),
});
export type TeamState = z.infer<typeof TeamState>;
