// Output that later calls have outdated, such as the old text of a file that has been read again.
import type { Call } from '../../../shared/protocol/records.ts';
import { oncePer } from '../../../shared/util/once.ts';
import type { Message, ModelCall } from '../ports.ts';

/** Of any other tool, the same call may give something new and as lasting, such as the next page. */
const REPEATABLE = ['read_file', 'run_command'];
/** The one before the latest is kept too, so that the two can be compared. */
const LATEST_KEPT = 2;
const SHORTEST_CLEARED = 500;

/** What stands for a stale result. A command may have given something that it will not give again, such as a baseline. */
export function clearedNote({ tool, call }: Pick<Call, 'tool' | 'call'>): string {
  const saved = tool === 'run_command' ? ` To see it, use read_file, path output:${call}.` : '';
  return `[Cleared, because you made the same call again later.${saved}]`;
}

/** A long history is searched before each round, and a call's arguments may be long too. */
const keyOf = oncePer((call: ModelCall) => call.tool + call.arguments);

/** The results of calls that have since been repeated. */
export function staleOutputIn(messages: readonly Message[]): Message[] {
  const byCall = new Map<string, Message[]>();
  let calls: (Message & { role: 'assistant' })['calls'] = [];
  for (const message of messages) {
    if (message.role === 'assistant') calls = message.calls;
    const call = message.role === 'tool' && calls.find(({ providerId }) => providerId === message.providerId);
    if (!call || !REPEATABLE.includes(call.tool) || message.text.length < SHORTEST_CLEARED) continue;
    const results = byCall.get(keyOf(call)) ?? [];
    results.push(message);
    byCall.set(keyOf(call), results);
  }
  return [...byCall.values()].flatMap((results) => results.slice(0, -LATEST_KEPT));
}
