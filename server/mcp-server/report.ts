// What every tool returns.
import { z } from 'zod';
import type { Entry } from '../../shared/events.ts';
import { Status } from '../../shared/records.ts';
import { answerIn } from '../../shared/run-ending.ts';
import type { TeamState } from '../../shared/team-state.ts';
import { liveEntries } from '../../shared/transcript.ts';

export const Report = z.object({
  conversation: z.string(),
  state: z.enum([...Status.options, 'failed']).describe('idle: the team is done.'),
  reason: z.string().optional(),
  answer: z.string().optional(),
  agents: z.array(z.object({ name: z.string(), state: z.string() })).optional(),
});
export type Report = z.infer<typeof Report>;

export function reportOf(conversation: string, { state, entries }: { state: TeamState; entries: Entry[] }): Report {
  const answers = liveEntries(entries).flatMap(({ event }) => answerIn(event) ?? []);
  return {
    conversation,
    state: state.state,
    reason: state.paused,
    answer: state.state === 'idle' ? answers.at(-1) : undefined,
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
