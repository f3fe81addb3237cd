import { z } from 'zod';
import { Listing } from './api.ts';
import { Entry } from './events.ts';
import { ERROR_CODES } from './refusal.ts';
import { TeamState } from './team-state.ts';

export const Channel = z.enum(['text', 'reasoning', 'tool']);
export type Channel = z.infer<typeof Channel>;

const frame = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), conversation: z.string(), ...shape });

/** What a subscriber to one conversation receives. */
const FeedFrame = z.discriminatedUnion('type', [
  /** The state as of `state.seq`. The events that follow start earlier, to fill the transcript. */
  frame('snapshot', { state: TeamState }),
  frame('event', Entry.shape),
  /** Part of a round in progress. The `tool` channel carries its calls as the model writes them. */
  frame('delta', { agent: z.string(), round: z.number(), channel: Channel, offset: z.number(), text: z.string() }),
  /** Live output of a running command. A new subscriber gets only the latest part. */
  frame('output', { call: z.string(), text: z.string() }),
  /** The journal cannot be written, so this could not be an event. It holds until the next event. */
  frame('problem', { message: z.string() }),
  /** Who is subscribed, you included: the first 50 names, and how many people there are. */
  frame('presence', { people: z.array(z.string()), count: z.number() }),
]);
export type FeedFrame = z.infer<typeof FeedFrame>;

const ListFrame = z.discriminatedUnion('type', [frame('listed', { listing: Listing }), frame('deleted', {})]);
export type ListFrame = z.infer<typeof ListFrame>;

const ReplyFrame = z.discriminatedUnion('ok', [
  z.looseObject({ type: z.literal('reply'), id: z.string(), ok: z.literal(true) }),
  z.object({
    type: z.literal('reply'),
    id: z.string().nullable(),
    ok: z.literal(false),
    error: z.object({ code: z.enum(ERROR_CODES), message: z.string() }),
  }),
]);

/** A server message is an array of these. */
export const Frame = z.union([FeedFrame, ListFrame, ReplyFrame]);
export type Frame = z.infer<typeof Frame>;
