import type { Run } from '../../../shared/api/schedules.ts';
import { answerIn } from '../../../shared/client/run-ending.ts';
import type { ReplyTo } from '../../../shared/protocol/commands.ts';
import { LEADER } from '../../../shared/protocol/names.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import { findAgent } from '../../../shared/state/team-queries.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { clip, headline } from '../../../shared/util/text.ts';
import type { ConversationService } from '../../api/conversation-service.ts';

export type Progress = Pick<Run, 'state' | 'summary'>;
export type RunService = Pick<ConversationService, 'perform' | 'stateOf'>;

const SUMMARY_LENGTH = 400;

export async function progressOf(conversation: string, state: TeamState, service: RunService): Promise<Progress> {
  const approval = state.approvals.find(({ review }) => !review);
  if (state.state === 'needs_user' && approval) {
    const { agent, tool, target } = approval;
    return {
      state: 'needs_user',
      summary: headline(`${agent} waits for your approval: ${tool} ${target}`, SUMMARY_LENGTH),
    };
  }
  if (state.state !== 'idle') return { state: state.state, summary: state.paused };
  const failure =
    findAgent(state, LEADER)?.failure ??
    (state.goal?.status === 'blocked' ? 'The goal is blocked.' : undefined) ??
    (state.workflow?.status === 'failed' ? `The workflow ${state.workflow.definition.name} failed.` : undefined);
  const summary = failure ?? (await answerOf(conversation, state.seq, service));
  return { state: failure ? 'failed' : 'done', summary: summary && clip(summary, SUMMARY_LENGTH) };
}

/** A final answer is among a conversation's last events. */
async function answerOf(conversation: string, seq: number, service: RunService): Promise<string | undefined> {
  const page = await service.perform({ type: 'history', id: conversation, conversation, before: seq + 1 }, OWNER);
  const answers = (page as ReplyTo<'history'>).entries.map(({ event }) => answerIn(event));
  return answers.findLast(Boolean)?.trim();
}
