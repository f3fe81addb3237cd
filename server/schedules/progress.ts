import type { Run } from '../../shared/api-schedules.ts';
import type { ReplyTo } from '../../shared/commands.ts';
import { LEADER, USER } from '../../shared/names.ts';
import { OWNER } from '../../shared/people.ts';
import { Refusal } from '../../shared/refusal.ts';
import { findAgent } from '../../shared/team-queries.ts';
import { clip } from '../../shared/text.ts';
import type { Desk } from '../desk.ts';

type Progress = Pick<Run, 'state' | 'summary'>;

const SUMMARY_LENGTH = 400;

/** How a run stands. Nobody attends it, so its questions to the user are declined first. */
export async function progressOf(conversation: string, desk: Pick<Desk, 'perform' | 'stateOf'>): Promise<Progress> {
  const state = await desk.stateOf(conversation);
  const question = state.requests.find(({ to }) => to === USER);
  if (question) {
    const { message } = question;
    await desk.perform({ type: 'decline', id: message, conversation, message }, OWNER).catch((error: unknown) => {
      // The user may have been quicker.
      if (!(error instanceof Refusal && error.code === 'not_found')) throw error;
    });
    return progressOf(conversation, desk);
  }
  if (state.state !== 'idle') return { state: state.state, summary: state.paused };
  const failure =
    findAgent(state, LEADER)?.failure ??
    (state.goal?.status === 'blocked' ? 'The goal is blocked.' : undefined) ??
    (state.workflow?.status === 'failed' ? `The workflow ${state.workflow.definition.name} failed.` : undefined);
  const summary = failure ?? (await answerOf(conversation, state.seq, desk));
  return { state: failure ? 'failed' : 'done', summary: summary && clip(summary, SUMMARY_LENGTH) };
}

/** A final answer is among a conversation's last events. */
async function answerOf(conversation: string, seq: number, desk: Pick<Desk, 'perform'>): Promise<string | undefined> {
  const page = await desk.perform({ type: 'history', id: conversation, conversation, before: seq + 1 }, OWNER);
  return (page as ReplyTo<'history'>).entries
    .map(({ event }) =>
      event.type === 'round.finished' && event.agent === LEADER && !event.discarded ? event.text.trim() : '',
    )
    .findLast(Boolean);
}
