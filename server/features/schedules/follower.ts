// Keeps a run's record in step with its conversation.
import type { Run } from '../../../shared/api/schedules.ts';
import { SCHEDULE_LIMITS } from '../../../shared/api/schedules.ts';
import { answerIn } from '../../../shared/client/run-ending.ts';
import type { ReplyTo } from '../../../shared/protocol/commands.ts';
import { LEADER, USER } from '../../../shared/protocol/names.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { approvalsForUser, findAgent } from '../../../shared/state/team-queries.ts';
import type { Request, TeamState } from '../../../shared/state/team-state.ts';
import { clip, headline } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import type { Repository, StoredRun } from './repository.ts';

const QUESTION_LENGTH = 200;
const SUMMARY_LENGTH = 400;

type Progress = Pick<Run, 'state' | 'summary'>;

const isNotFound = (error: unknown): boolean => error instanceof Refusal && error.code === 'not_found';

export function createFollower(host: Host, repository: Repository, onGone: (conversation: string) => Promise<void>) {
  /** Nobody is there to answer a run's question. It is recorded first, so that a crash cannot hide that it was declined. */
  async function decline(id: string, run: StoredRun, conversation: string, { message, text }: Request): Promise<void> {
    await repository.changeRun(id, run, ({ unanswered = [] }) => {
      if (unanswered.length >= SCHEDULE_LIMITS.unanswered || unanswered.some((each) => each.message === message))
        return false;
      return { unanswered: [...unanswered, { message, text: headline(text, QUESTION_LENGTH) }] };
    });
    await host.perform({ type: 'decline', id: message, conversation, message }, OWNER).catch(async (error: unknown) => {
      if (!isNotFound(error)) throw error;
      // The user answered it meanwhile.
      await repository.changeRun(id, run, (now) => ({
        unanswered: now.unanswered?.filter((each) => each.message !== message),
      }));
    });
  }

  /** Declines a run's questions to the user, and returns its progress, or undefined if its conversation is gone. */
  async function readProgress(id: string, run: StoredRun, conversation: string): Promise<Progress | undefined> {
    try {
      for (;;) {
        const state = await host.stateOf(conversation);
        const question = state.requests.find(({ to }) => to === USER);
        if (!question) return await progressOf(host, conversation, state);
        await decline(id, run, conversation, question);
      }
    } catch (error) {
      if (isNotFound(error)) return undefined;
      const listing = await host.store.find(conversation);
      if (listing?.setAside) return { state: 'paused', summary: listing.reason };
      throw error;
    }
  }

  return async function follow(id: string, run: StoredRun, conversation: string): Promise<void> {
    const progress = await readProgress(id, run, conversation);
    if (!progress) return onGone(conversation);
    const { state, summary } = progress;
    await repository.changeRun(id, run, (now) => {
      if (state === 'done' || state === 'failed') return { state, summary, endedAt: Date.now(), unread: true };
      return (state !== now.state || summary !== now.summary) && { state, summary, unread: state === 'paused' };
    });
  };
}

async function progressOf(host: Host, conversation: string, state: TeamState): Promise<Progress> {
  const [approval] = approvalsForUser(state);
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
  const summary = failure ?? (await answerOf(host, conversation, state.seq));
  return { state: failure ? 'failed' : 'done', summary: summary && clip(summary, SUMMARY_LENGTH) };
}

/** A final answer is among a conversation's last events. */
async function answerOf(host: Host, conversation: string, seq: number): Promise<string | undefined> {
  const page = await host.perform({ type: 'history', id: conversation, conversation, before: seq + 1 }, OWNER);
  const answers = (page as ReplyTo<'history'>).entries.map(({ event }) => answerIn(event));
  return answers.findLast(Boolean)?.trim();
}
