import { z } from 'zod';
import { Entry } from './events.ts';
import { INPUT_LIMITS } from './limits.ts';
import { Permissions, Supervision, Thinking } from './records.ts';
import { RulePattern } from './rules.ts';

const name = z.string().min(1).max(4096);
const words = (limit: number) =>
  z.string().max(limit, `is longer than the limit of ${limit} characters`).regex(/\S/, 'is empty');
const text = words(INPUT_LIMITS.textLength);
const seq = z.number().int().nonnegative();
const Budget = z.object({ tokens: z.number().int().positive().optional(), usd: z.number().positive().optional() });
export type Budget = z.infer<typeof Budget>;

export const CommandId = z.string().max(200);

const command = <Type extends string, Shape extends z.ZodRawShape>(type: Type, description: string, shape: Shape) =>
  z.object({ type: z.literal(type), id: CommandId, ...shape }).register(z.globalRegistry, { description });
const conversation = name;

export const CreateFields = {
  role: name.optional().describe('That of the first agent; by default `team-leader`.'),
  workspace: name.optional().describe("By default the server's. An operator names one of theirs exactly."),
  permissions: Permissions.optional(),
  supervision: Supervision.optional(),
  budget: Budget.optional(),
  model: name.optional().describe('For every agent whose role names none.'),
  workflow: name.optional(),
  branch: z
    .boolean()
    .optional()
    .describe('The team works in a checkout of its own, on a new branch, and leaves the workspace as it is.'),
  demo: z.boolean().optional().describe('Run the scripted demo model in a workspace of its own.'),
};

export const MessageFields = {
  text,
  data: z
    .string()
    .max(INPUT_LIMITS.dataLength, `is longer than the limit of ${INPUT_LIMITS.dataLength} characters`)
    .optional()
    .describe(
      "Text that others wrote, such as an issue. It follows as mail from `outside`, without the user's authority.",
    ),
};

export const Command = z.discriminatedUnion('type', [
  command('create', 'Starts a conversation, which waits for its first message.', CreateFields),
  command('subscribe', 'Follows a conversation. The reply comes when you have caught up.', {
    conversation,
    after: seq.optional().describe('The last event that you have. Without it, you start from a snapshot.'),
  }),
  command('unsubscribe', 'Stops following it.', { conversation }),
  command('history', 'Gives the 500 events that end just before `before`.', { conversation, before: seq }),
  command('send', 'Sends a message, or answers a question. It resumes a paused team.', {
    conversation,
    ...MessageFields,
    to: name.optional().describe('An agent, or `all`; by default `leader`.'),
    when: z
      .enum(['now', 'after'])
      .optional()
      .describe('`now`, the default, interrupts. `after` waits for the turn to end.'),
    answers: name
      .nullable()
      .optional()
      .describe(
        "The `message` of the question that this answers, or null if it is no answer. Without it, a `now` message to one agent answers that agent's only open question, and is refused if it has several.",
      ),
    keepPaused: z.boolean().optional().describe('A paused team stays paused, and the message waits.'),
    attachments: z
      .array(name)
      .max(INPUT_LIMITS.attachments)
      .optional()
      .describe('Paths in the workspace, or as uploading gives them.'),
  }),
  command('edit', "Changes a message that still waits for its recipient's turn to end.", {
    conversation,
    message: name,
    text,
  }),
  command('withdraw', 'Takes such a message back.', { conversation, message: name }),
  command('stop', 'Stops one agent, or pauses the whole team.', {
    conversation,
    agent: name.optional(),
    dismiss: z.boolean().optional().describe('The member leaves the team.'),
  }),
  command('resume', 'Continues a paused team.', { conversation, budget: Budget.optional().describe('The new total.') }),
  command('decide', 'Allows or refuses a pending approval. The first decision wins.', {
    conversation,
    approval: name,
    allow: z.boolean(),
    comment: text.optional().describe('Goes to the agent that asked.'),
    remember: z.boolean().optional().describe('Allow it for the rest of the conversation.'),
    keep: z
      .array(RulePattern)
      .min(1)
      .max(100)
      .optional()
      .describe(
        "For an owner: patterns to allow in this workspace from now on, such as those of the approval's `remember`.",
      ),
  }),
  command(
    'decline',
    'Closes a question to the user with no answer. It is not the user speaking, so it renews no limit.',
    { conversation, message: name },
  ),
  command('configure', 'Changes the permission mode, or forgets the approvals that were given for the conversation.', {
    conversation,
    permissions: Permissions.optional(),
    forget: z.boolean().optional(),
  }),
  command('switch', "Changes an agent's model or thinking mode, from its next round.", {
    conversation,
    agent: name,
    model: name.optional(),
    thinking: Thinking.optional(),
    everywhere: z
      .boolean()
      .optional()
      .describe("Also moves every other agent that is on this agent's model, and the members that would start on it."),
  }),
  command('kill', 'Ends one running command.', { conversation, call: name }),
  command(
    'rewind',
    "Takes files and agents back to just before event `seq`: a user's message, or a rewind to undo it.",
    {
      conversation,
      seq,
      overwrite: z
        .array(name)
        .optional()
        .describe('Files to take back though someone else may have changed them since.'),
    },
  ),
  command('fork', 'Copies the conversation up to just before event `seq`, or whole. Files stay as they are.', {
    conversation,
    seq: seq.optional(),
  }),
  command('rename', 'Changes the title.', { conversation, title: words(INPUT_LIMITS.titleLength) }),
  command('share', 'Shows it to everyone with a token, or hides it again.', { conversation, shared: z.boolean() }),
  command('delete', 'Removes it for good.', { conversation }),
  command(
    'watch',
    'Asks for a `listed` or `deleted` frame whenever a conversation that you see changes its title or state.',
    {},
  ),
  command('ping', 'Only replies.', {}),
]);
export type Command = z.infer<typeof Command>;
export type CommandOf<Type extends Command['type']> = Extract<Command, { type: Type }>;

const RewindReport = z.object({
  restored: z.array(z.string()).describe('Paths that went back.'),
  kept: z.array(z.string()).describe('Those left as they are, because someone else may have changed them.'),
  unrestorable: z.array(z.string()).describe('What has no way back.'),
});

/** What a command adds to its reply. */
export const Replies = {
  create: z.object({ conversation: z.string() }),
  fork: z.object({ conversation: z.string() }),
  rewind: RewindReport,
  send: z.object({ message: z.string() }),
  history: z.object({ entries: z.array(Entry) }),
};
export type ReplyTo<Type extends Command['type']> = Type extends keyof typeof Replies
  ? z.infer<(typeof Replies)[Type]>
  : object;
