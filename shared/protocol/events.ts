import { z } from 'zod';
import { GoalStatus, Review } from '../state/process-state.ts';
import { TeamPart } from '../state/team-state.ts';
import {
  AgentStatus,
  Approval,
  Call,
  count,
  HookAct,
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
  Trait,
  Usage,
} from './records.ts';
import { CommandTerms } from './rules.ts';
import { Workflow, WorkflowStatus } from './workflow.ts';

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, description: string, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape }).register(z.globalRegistry, { description });
const agent = z.string();

const Terms = {
  workspace: z.string(),
  permissions: Permissions,
  supervision: Supervision,
  budget: count.optional().describe('In tokens.'),
  budgetUsd: z.number().optional(),
  model: z.string().optional().describe('The model of every agent whose role names none.'),
  demo: z.boolean().optional().describe('The scripted demo model plays every agent.'),
  branch: z.boolean().optional().describe('The team works in a checkout of its own, on a new branch.'),
  creator: z.string().optional().describe('Who started, forked or imported it.'),
};

export const TeamEvent = z.discriminatedUnion('type', [
  event('conversation.created', 'The first event, with the terms that the team works under.', Terms),
  event(
    'conversation.state',
    '`needs_user` awaits an approval or an answer. `idle` follows work only when every agent is at rest and no waking mail is left.',
    {
      state: Status,
      reason: z.string().optional().describe('Why it is paused.'),
      unpriced: z
        .boolean()
        .optional()
        .describe('It is paused because the budget is in dollars and a model has no prices.'),
      rewinding: z.boolean().optional().describe('It is paused for a rewind that is under way.'),
      person,
    },
  ),
  event('conversation.resumed', 'A pause ended, or the budget was given a new total.', {
    budget: count.optional(),
    budgetUsd: z.number().optional(),
    person,
  }),
  event(
    'conversation.configured',
    'The mode or the default model changed, or `forget` dropped the approvals that were given for the conversation.',
    { permissions: Permissions.optional(), model: Terms.model, forget: z.boolean().optional(), person },
  ),
  event('conversation.shared', 'It was shared or unshared.', { shared: z.boolean(), person }),
  event(
    'conversation.rewound',
    'Files and agents went back to how they stood after event `to`. Spend and settings stay as they are now.',
    {
      to: count,
      team: TeamPart,
      title: z.string().optional().describe('The title as it was then. One that a person gave stays instead.'),
      files: z.array(z.string()).describe('The files that went back. Empty for those who do not see what was rewound.'),
      person,
    },
  ),
  event(
    'event.withheld',
    'Stands for an event that was rewound, which only the creator and the owners see. It has just what a rewind does not take back.',
    {
      usage: Usage.optional().describe('What it spent.'),
      round: count.optional().describe('The round that it began.'),
      mail: z.enum(['user', 'task', 'other']).optional().describe('It was mail, and so used a message id.'),
      to: count.optional().describe('It was itself a rewind, to this event.'),
    },
  ),
  event(
    'conversation.copied',
    'What came before is a fork or an import. It works under these terms, unshared, and none of its approvals carries over.',
    Terms,
  ),
  event(
    'conversation.recovered',
    'A server came to work that was left unfinished. With `handedOver`, the one before left in good order.',
    {
      handedOver: z.boolean().optional(),
      reloaded: z.boolean().optional().describe('This server was running already, so there was no restart.'),
    },
  ),
  event(
    'clock.skipped',
    'The machine slept, or its clock was set, so these milliseconds count toward no time limit. They are negative if it was set back.',
    { milliseconds: z.number() },
  ),
  event('conversation.renamed', 'The title changed.', { title: z.string(), person }),

  event(
    'agent.spawned',
    'An agent joined. `checkout` names the copy of the workspace that it works in, if it is isolated.',
    {
      agent,
      role: z.string(),
      parent: agent.optional(),
      checkout: z.string().regex(/^\d+$/).optional(),
      setup: Setup,
      variables: z
        .record(z.string(), z.string())
        .optional()
        .describe('The values of `{{date}}` and the like in its prompt.'),
    },
  ),
  event('agent.switched', "The user or a task chose the agent's model or thinking mode, over its role's.", {
    agent,
    model: z.string().optional(),
    thinking: Thinking.optional(),
    person,
  }),
  event('agent.configured', "The agent's role file changed or, with `role`, it handed off to another.", {
    agent,
    setup: Setup,
    role: z.string().optional(),
  }),
  event('agent.state', "An agent's state changed.", { agent, state: AgentStatus }),
  event('agent.stopped', "The agent's turn was ended for it. It keeps its context.", {
    agent,
    reason: z.string(),
    failed: z.boolean(),
    person,
  }),

  event('message.queued', "Mail is in its recipient's inbox.", Mail.shape),
  event('message.delivered', "It has entered the recipient's context. With `call`, it is that waiting call's result.", {
    message: z.string(),
    agent,
    call: z.string().optional(),
  }),
  event('message.edited', 'A queued message was changed.', { message: z.string(), agent, text: z.string(), person }),
  event('message.withdrawn', 'A queued message was taken back.', { message: z.string(), agent, person }),
  event('message.screened', "The message has passed its recipient's guardrails, as `text` if they changed it.", {
    message: z.string(),
    agent,
    text: z.string().optional(),
  }),
  event(
    'message.filling',
    "The slash command's call of this number is about to run a program, and is never repeated.",
    {
      message: z.string(),
      agent,
      call: z.number(),
    },
  ),
  event(
    'message.filled',
    'The message is a slash command or a task with files, and its recipient will read `text` in its place.',
    {
      message: z.string(),
      agent,
      text: z.string(),
      skill: z.string().optional().describe('The skill that it makes active.'),
      terms: CommandTerms.optional(),
      calls: z.array(z.string()).optional().describe('The ids under which the output of its commands is saved.'),
    },
  ),

  event(
    'round.started',
    "One attempt at a model call. It also marks how far the leader has read the team's progress.",
    {
      agent,
      round: count,
      model: z.string(),
      window: count.describe("The model's context window, in tokens."),
      news: z
        .record(z.string(), z.string())
        .optional()
        .describe('Facts that changed since the agent was last told them, such as the date and the roles on offer.'),
      warning: z.string().optional().describe('The agent is about to be stopped for repeating itself.'),
      tools: z
        .array(z.string())
        .optional()
        .describe("The names of the tools that it lists, if the agent's last request did not list the same."),
      outside: z.boolean().optional().describe('An outside agent takes it, and makes its own requests.'),
      clears: z
        .boolean()
        .optional()
        .describe('Old output of calls that the agent has since repeated leaves its history.'),
      summary: z
        .boolean()
        .optional()
        .describe("This round summarises the agent's old history, and has no text of its own."),
    },
  ),
  event('round.finished', 'The attempt ended. Its text takes the place of its deltas.', {
    agent,
    round: count,
    text: z.string(),
    reasoning: z.string().optional(),
    calls: z.array(Call),
    replay: Replay.optional(),
    warning: z.string().optional().describe('Something that the user should know of a reply that did complete.'),
    callsInText: z
      .boolean()
      .optional()
      .describe('`text` is only the markup of `calls`, so there are no words to show.'),
    interrupted: z.boolean(),
    discarded: z.boolean().optional().describe('A failed attempt, kept out of context.'),
    error: z.string().optional(),
    retryAt: z.number().optional().describe('When the next attempt is due.'),
    busy: z
      .boolean()
      .optional()
      .describe('It waits for a provider that is limiting requests or overloaded. Such attempts are counted apart.'),
    overflow: z.boolean().optional().describe('The request was too long for the model.'),
    usage: Usage,
  }),
  event(
    'cache.refreshed',
    "A waiting agent's latest request was sent again, for no reply, so that the provider's cache keeps it.",
    { agent, usage: Usage },
  ),
  event(
    'context.summarised',
    'A history too long for one request is summarised in parts. These are the notes on its first `through` characters.',
    { agent, summary: z.string(), through: count },
  ),
  event(
    'context.compacted',
    "`summary` replaces the agent's history, except for the last `kept` messages and up to `quoteLimit` characters of mail.",
    { agent, summary: z.string(), kept: count, quoteLimit: count },
  ),

  event('result.offered', "A member's final reply has gates to pass before it is a result.", {
    agent,
    round: count,
    text: z.string(),
  }),
  event('result.returned', 'A gate sent a result or a reply back.', { agent, reason: z.string() }),
  event('result.accepted', "The first agent's final reply passed. A member's passing is its `result` mail.", { agent }),
  event('check.changed', "A task's assigner gave it another `check`, or with no `command` dropped it.", {
    agent,
    task: z.string(),
    command: z.string().optional(),
  }),
  event('check.finished', "A task's `check` command ran.", {
    agent,
    task: z.string(),
    command: z.string(),
    call: z.string().optional().describe('The id under which its whole output is saved.'),
    pass: z.boolean(),
    output: z.string(),
  }),
  event(
    'review.started',
    "A reviewer began. `subject` is the workflow's node, the goal or the approval that it judges.",
    Review.shape,
  ),
  event('verdict.given', 'A reviewer decided or, with no `pass`, left it to the user.', {
    agent,
    pass: z.boolean().optional(),
    reason: z.string(),
  }),
  event(
    'review.finished',
    "No `pass` is no verdict. A guardrail's check of `agent` has no reviewer of its own, and so has its `usage` here.",
    {
      agent,
      role: z.string(),
      reviewer: z.string().optional(),
      subject: z.string().optional(),
      pass: z.boolean().optional(),
      reason: z.string(),
      usage: Usage.optional(),
    },
  ),
  event('plan.approved', 'The agent may now change things.', { agent }),

  event('tool.started', 'A call began. A `harmless` one has no effect that a crash could leave in doubt.', {
    agent,
    call: z.string(),
    tool: z.string(),
    harmless: z.boolean().optional(),
    traits: z.array(Trait).optional(),
  }),
  event('tool.finished', 'A call has its one outcome.', {
    agent,
    call: z.string(),
    tool: z.string(),
    outcome: Outcome,
    output: z.string(),
    images: z.array(Image).optional(),
    job: z
      .enum(['background', 'awaited'])
      .optional()
      .describe(
        "The command still runs. An `awaited` one was moved there by the server, and holds back the agent's result.",
      ),
    person: person.describe('Who ended it with `kill`.'),
  }),

  event('hook.acted', "A hook stepped into the agent's work.", { agent, ...HookAct.shape }),

  event('approval.requested', 'A call, a gate or a review needs a decision.', Approval.shape),
  event('approval.decided', '`by: system` settles a request that no longer needs a person.', {
    approval: z.string(),
    allow: z.boolean(),
    by: z.enum(['user', 'reviewer', 'system']),
    person,
    comment: z.string().optional(),
    remember: z.boolean().optional().describe('It holds for the rest of the conversation.'),
  }),

  event('workflow.started', 'A workflow began, as its file was then.', { workflow: Workflow }),
  event('workflow.state', '`running` on entering each node, and one of the others at the end.', {
    node: z.string(),
    status: WorkflowStatus,
    reason: z.string().optional(),
  }),
  event('stage.reported', "A stage's work was reported.", { node: z.string(), summary: z.string() }),
  event('stage.judged', 'A review node passed or rejected the work.', { node: z.string(), pass: z.boolean() }),
  event('goal.state', 'A goal was set, or its status changed.', {
    text: z.string(),
    status: GoalStatus,
    reason: z.string().optional(),
  }),
]);
export type TeamEvent = z.infer<typeof TeamEvent>;
export type EventOf<Type extends TeamEvent['type']> = Extract<TeamEvent, { type: Type }>;

/** An event in its place in the journal. */
export const Entry = z.object({
  seq: count.describe('From 1, with no gaps.'),
  at: count.max(8.64e15).describe('Milliseconds since 1970.'),
  event: TeamEvent,
});
export type Entry = z.infer<typeof Entry>;

/** What a conversation starts with. */
export type Terms = Omit<EventOf<'conversation.created'>, 'type'>;
