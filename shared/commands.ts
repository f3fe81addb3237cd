import { z } from 'zod';
import { Entry } from './events.ts';
import { INPUT_LIMITS } from './limits.ts';
import { Permissions, Supervision, Thinking } from './records.ts';

const name = z.string().min(1).max(4096);
const words = (limit: number) =>
  z.string().max(limit, `is longer than the limit of ${limit} characters`).regex(/\S/, 'is empty');
const text = words(INPUT_LIMITS.textLength);
const seq = z.number().int().nonnegative();
const Budget = z.object({ tokens: z.number().int().positive().optional(), usd: z.number().positive().optional() });
export type Budget = z.infer<typeof Budget>;

export const CommandId = z.string().max(200);

const command = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), id: CommandId, ...shape });
const conversation = name;

export const Command = z.discriminatedUnion('type', [
  command('create', {
    role: name.optional(),
    workspace: name.optional(),
    permissions: Permissions.optional(),
    supervision: Supervision.optional(),
    budget: Budget.optional(),
    model: name.optional(),
    workflow: name.optional(),
    /** Run the scripted demo model in a temporary workspace. */
    demo: z.boolean().optional(),
  }),
  command('subscribe', { conversation, after: seq.optional() }),
  command('unsubscribe', { conversation }),
  /** The page of events that ends just before `before`. */
  command('history', { conversation, before: seq }),
  command('send', {
    conversation,
    text,
    to: name.optional(),
    when: z.enum(['now', 'after']).optional(),
    /** Workspace paths, as uploading gives them. */
    attachments: z.array(name).max(INPUT_LIMITS.attachments).optional(),
  }),
  command('edit', { conversation, message: name, text }),
  command('withdraw', { conversation, message: name }),
  command('stop', { conversation, agent: name.optional(), dismiss: z.boolean().optional() }),
  command('resume', { conversation, budget: Budget.optional() }),
  command('decide', {
    conversation,
    approval: name,
    allow: z.boolean(),
    comment: text.optional(),
    remember: z.boolean().optional(),
  }),
  /** Closes a question to the user with no answer. It is not the user speaking, so it renews no limit. */
  command('decline', { conversation, message: name }),
  /** Changes the permission mode, or forgets the approvals that were given for the conversation. */
  command('configure', { conversation, permissions: Permissions.optional(), forget: z.boolean().optional() }),
  /** Changes an agent's model or thinking mode, from its next round. */
  command('switch', { conversation, agent: name, model: name.optional(), thinking: Thinking.optional() }),
  /** Ends one running command. */
  command('kill', { conversation, call: name }),
  /**
   * Goes back to just before event `seq`: a user's message, or a rewind to undo it. A file that someone else may have
   * changed since is left alone unless `overwrite` names it.
   */
  command('rewind', { conversation, seq, overwrite: z.array(name).optional() }),
  /** Copies the conversation up to just before event `seq`, or whole. Files stay as they are. */
  command('fork', { conversation, seq: seq.optional() }),
  command('rename', { conversation, title: words(INPUT_LIMITS.titleLength) }),
  /** Shows it to everyone with a token, or hides it again. */
  command('share', { conversation, shared: z.boolean() }),
  command('delete', { conversation }),
  /** Asks for a `listed` or `deleted` frame whenever any conversation changes its title or state. */
  command('watch', {}),
  command('ping', {}),
]);
export type Command = z.infer<typeof Command>;
export type CommandOf<Type extends Command['type']> = Extract<Command, { type: Type }>;

/** Paths that went back, those left as they are because someone else may have changed them, and what has no way back. */
const RewindReport = z.object({
  restored: z.array(z.string()),
  kept: z.array(z.string()),
  unrestorable: z.array(z.string()),
});

/** What a command adds to its reply. */
const Replies = {
  create: z.object({ conversation: z.string() }),
  fork: z.object({ conversation: z.string() }),
  rewind: RewindReport,
  send: z.object({ message: z.string() }),
  history: z.object({ entries: z.array(Entry) }),
};
export type ReplyTo<Type extends Command['type']> = Type extends keyof typeof Replies
  ? z.infer<(typeof Replies)[Type]>
  : object;
