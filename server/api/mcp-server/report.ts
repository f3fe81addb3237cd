// What every tool returns.
import { z } from 'zod';
import { answerIn, endingDetector } from '../../../shared/client/run-ending.ts';
import type { Entry } from '../../../shared/protocol/events.ts';
import { USER } from '../../../shared/protocol/names.ts';
import { Status } from '../../../shared/protocol/records.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { liveEntries } from '../../../shared/transcript/transcript.ts';

export const Report = z.object({
  conversation: z.string(),
  state: z
    .enum([...Status.options, 'failed'])
    .describe('idle: the team is done. needs_user: it awaits a person. paused: follow_up continues it.'),
  reason: z.string().optional(),
  answer: z.string().optional(),
  agents: z.array(z.object({ name: z.string(), state: z.string() })).optional(),
});
export type Report = z.infer<typeof Report>;

export function reportOf(conversation: string, { state, entries }: { state: TeamState; entries: Entry[] }): Report {
  const events = liveEntries(entries).map(({ event }) => event);
  const request = events
    .flatMap((event) => (event.type === 'message.queued' && event.from === USER ? [event] : []))
    .at(-1);
  // What came before the last request is no answer to it, and an idle team has been resumed from any pause.
  const since = events
    .slice(request && events.indexOf(request))
    .filter((event) => event.type !== 'conversation.state' || event.state !== 'paused');
  const isIdle = state.state === 'idle';
  const fault = isIdle ? since.map(endingDetector(request?.message, state)).find(Boolean)?.fault : undefined;
  return {
    conversation,
    state: fault ? 'failed' : state.state,
    reason: fault ?? state.paused,
    answer: isIdle ? since.map(answerIn).findLast(Boolean) : undefined,
    agents: state.agents.map(({ name, state }) => ({ name, state })),
  };
}

/** Many clients show their model only the text, so that holds everything too. */
export function resultOf(report: Report) {
  const { conversation, state, reason, answer, agents = [] } = report;
  const standing = [
    `Conversation ${conversation}: ${state}.`,
    reason,
    ...agents.map((one) => `${one.name}: ${one.state}`),
  ];
  const texts = [answer, standing.filter(Boolean).join('\n')];
  return {
    content: texts.flatMap((text) => (text ? [{ type: 'text' as const, text }] : [])),
    structuredContent: report,
    isError: state === 'failed',
  };
}
