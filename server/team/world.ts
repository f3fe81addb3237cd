import { z } from 'zod';
import type { Catalog, Model, Permit, Store, Tool } from './ports.ts';

const limit = (value: number) => z.number().int().positive().default(value);

export const Limits = z.strictObject({
  /** Members that work at once. The rest queue. */
  workingMembers: limit(5),
  liveMembers: limit(20),
  /** Levels of delegation below the leader. */
  depth: limit(3),
  /** Model calls for one task or user message, unless the role or task says otherwise. */
  maxTurns: limit(100),
  /** Attempts at a model call that keeps failing. */
  attempts: limit(5),
  /** Tokens that a team may spend since the user last spoke or resumed, unless the conversation has a budget. */
  unattendedTokens: limit(10_000_000),
  /** The same call with the same result this many times in a row stops an agent. It is warned two earlier. */
  repeatedCalls: limit(5),
  /** Waking messages among agents, with no progress, that pause the conversation. */
  messagesWithoutProgress: limit(30),
  /** How long `ask` blocks on another agent. */
  askSeconds: limit(600),
});
export type Limits = z.infer<typeof Limits>;

/** Everything outside a team that it can use. */
export interface World {
  store: Store;
  catalog: Catalog;
  tools: readonly Tool[];
  permit: Permit;
  model(conversation: { demo: boolean }): Model;
  limits(): Limits;
}
