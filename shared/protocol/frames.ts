import { z } from 'zod';
import { Listing } from '../api/conversations.ts';
import { TeamState } from '../state/team-state.ts';
import { Entry } from './events.ts';
import { ERROR_CODES } from './refusal.ts';

export const Channel = z.enum(['text', 'reasoning', 'tool']);
export type Channel = z.infer<typeof Channel>;

const frame = <Type extends string, Shape extends z.ZodRawShape>(type: Type, description: string, shape: Shape) =>
  z.object({ type: z.literal(type), conversation: z.string(), ...shape }).register(z.globalRegistry, { description });

/** What a subscriber to one conversation receives. */
const FeedFrame = z.discriminatedUnion('type', [
  frame('snapshot', 'The state as of `state.seq`. The events that follow start earlier, to fill the transcript.', {
    state: TeamState,
  }),
  frame('event', 'An event, once it is stored.', Entry.shape),
  frame('delta', 'Part of a round in progress. The `tool` channel carries its calls as the model writes them.', {
    agent: z.string(),
    round: z.number(),
    channel: Channel,
    offset: z.number().describe('UTF-16 units before it in that round and channel.'),
    text: z.string(),
  }),
  frame('output', 'Live output of a running command. A new subscriber gets only the latest part.', {
    call: z.string(),
    text: z.string(),
  }),
  frame(
    'problem',
    'The journal cannot be written, or the conversation was deleted or is no longer shared. It holds until the next event.',
    { message: z.string() },
  ),
  frame('presence', 'Who is subscribed, you included. It comes when you have caught up, and when it changes.', {
    people: z.array(z.string()).describe('The first 50 names.'),
    count: z.number(),
  }),
]);
export type FeedFrame = z.infer<typeof FeedFrame>;

const ListFrame = z.discriminatedUnion('type', [
  frame('listed', 'After `watch`: a conversation is new or has changed.', { listing: Listing }),
  frame('deleted', 'After `watch`: a conversation is gone, or you no longer see it.', {}),
]);
export type ListFrame = z.infer<typeof ListFrame>;

/** Why a command or a request was refused, or failed. */
export const Fault = z.object({
  code: z.enum(ERROR_CODES),
  message: z.string(),
  fields: z
    .array(z.object({ path: z.array(z.union([z.string(), z.number()])), problem: z.string() }))
    .optional()
    .describe('The fields that failed validation. Each `problem` continues the name of its field, as in "is empty".'),
});

const ReplyFrame = z.discriminatedUnion('ok', [
  z
    .looseObject({ type: z.literal('reply'), id: z.string(), ok: z.literal(true) })
    .describe('A command took effect. Some commands add fields.'),
  z
    .object({
      type: z.literal('reply'),
      id: z.string().nullable().describe('Null if it could not be read.'),
      ok: z.literal(false),
      error: Fault,
    })
    .describe('A command was refused, or failed.'),
]);

/** A server message is an array of these. */
export const Frame = z.union([FeedFrame, ListFrame, ReplyFrame]);
export type Frame = z.infer<typeof Frame>;
