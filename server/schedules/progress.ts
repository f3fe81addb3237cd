import type { Run } from '../../shared/api-schedules.ts';
import type { TeamEvent } from '../../shared/events.ts';
import { LEADER, USER } from '../../shared/names.ts';
import { Refusal } from '../../shared/refusal.ts';
import { findAgent } from '../../shared/team-queries.ts';
import type { TeamState } from '../../shared/team-state.ts';
import { clip } from '../../shared/text.ts';
import type { Host } from '../feature.ts';
import type { Runner } from './runner.ts';

type Progress = Pick<Run, 'state' | 'summary'>;

const SUMMARY_LENGTH = 400;
/** A final answer is among a conversation's last events. */
const TAIL = 50;

/** How a run stands. Nobody attends it, so its questions to the user are declined first. */
export async function progressOf(conversation: string, runner: Runner, store: Host['store']): Promise<Progress> {
  const state = await runner.stateOf(conversation);
  const question = state.requests.find(({ to }) => to === USER);
  if (question) {
    await runner.decline(conversation, question.message).catch((error: unknown) => {
      // The user may have been quicker.
      if (!(error instanceof Refusal && error.code === 'not_found')) throw error;
    });
    return progressOf(conversation, runner, store);
  }
  if (state.state !== 'idle') return { state: state.state, summary: state.paused };
  const failure =
    findAgent(state, LEADER)?.failure ??
    (state.goal?.status === 'blocked' ? 'The goal is blocked.' : undefined) ??
    (state.workflow?.status === 'failed' ? `The workflow ${state.workflow.definition.name} failed.` : undefined);
  const summary = failure ?? (await answerOf(conversation, state, store));
  return { state: failure ? 'failed' : 'done', summary: summary && clip(summary, SUMMARY_LENGTH) };
}

async function answerOf(conversation: string, { seq }: TeamState, store: Host['store']): Promise<string | undefined> {
  let answer: string | undefined;
  for (let after = Math.max(seq - TAIL, 0); after < seq; ) {
    const entries = await store.read(conversation, after, TAIL);
    for (const { json } of entries) {
      const event: TeamEvent = JSON.parse(json);
      if (event.type === 'round.finished' && event.agent === LEADER && !event.discarded)
        answer = event.text.trim() || answer;
    }
    after = entries.at(-1)?.seq ?? seq;
  }
  return answer;
}
