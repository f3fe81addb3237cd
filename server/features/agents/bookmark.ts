// Each reply in the journal says which session it came from, so that another process can load that session.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Replay } from '../../../shared/protocol/records.ts';
import type { Driver, Message } from '../../team/ports.ts';
import type { Terms } from './terms.ts';

export type Request = Parameters<Driver['stream']>[0];

/** `cost` is the agent's running total. */
const Bookmark = z.object({ session: z.string(), cost: z.number().optional() });
type Bookmark = z.infer<typeof Bookmark>;

const digest = (parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);

/**
 * A session is loaded only under the same stamp. So a rewind, a fork or another role begins a new one. So does sharing the
 * conversation, since the session has been told its creator's notes.
 */
const stampOf = ({ agent, scope }: Terms, { system, rewinds }: Request): string =>
  `acp ${digest([agent.name, scope.conversation, scope.agent, scope.privateTo, system, rewinds])}`;

/** Stands for all that a process is started with. That includes its tools, since not every agent lists them again when told. */
export function processKey(terms: Terms, request: Request): string {
  const { agent, scope, ...rights } = terms;
  const tools = request.tools.map(({ name, description, jsonSchema }) => [name, description, jsonSchema]);
  return digest([stampOf(terms, request), agent.spec, scope.workspace, scope.skills, rights, tools]);
}

export const replayOf = (data: Bookmark, terms: Terms, request: Request): Replay => ({
  for: stampOf(terms, request),
  data,
});

/** The latest bookmark in the history, with the last message that its session had been sent by then. */
export function bookmarkIn(terms: Terms, request: Request): (Bookmark & { heard?: Message }) | undefined {
  const { messages } = request;
  const stamp = stampOf(terms, request);
  const index = messages.findLastIndex((message) => message.role === 'assistant' && message.replay?.for === stamp);
  const reply = messages[index];
  const { data } = Bookmark.safeParse(reply?.role === 'assistant' && reply.replay?.data);
  return data && { ...data, heard: messages[index - 1] };
}
