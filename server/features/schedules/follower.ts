// Keeps a run's record in step with its conversation.
import { SCHEDULE_LIMITS } from '../../../shared/api/schedules.ts';
import { USER } from '../../../shared/protocol/names.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Request } from '../../../shared/state/team-state.ts';
import { headline } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { type Progress, progressOf, type RunService } from './progress.ts';
import type { Repository } from './repository.ts';
import type { StoredRun } from './stored.ts';

const QUESTION_LENGTH = 200;

const isNotFound = (error: unknown): boolean => error instanceof Refusal && error.code === 'not_found';

export function createFollower(
  repository: Repository,
  service: RunService,
  store: Host['store'],
  onGone: (conversation: string) => Promise<void>,
) {
  /** Nobody is there to answer a run's question. It is recorded first, so that a crash cannot hide that it was declined. */
  async function decline(id: string, run: StoredRun, conversation: string, { message, text }: Request): Promise<void> {
    await repository.changeRun(id, run, ({ unanswered = [] }) => {
      if (unanswered.length >= SCHEDULE_LIMITS.unanswered || unanswered.some((each) => each.message === message))
        return false;
      return { unanswered: [...unanswered, { message, text: headline(text, QUESTION_LENGTH) }] };
    });
    await service
      .perform({ type: 'decline', id: message, conversation, message }, OWNER)
      .catch(async (error: unknown) => {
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
        const state = await service.stateOf(conversation);
        const question = state.requests.find(({ to }) => to === USER);
        if (!question) return await progressOf(conversation, state, service);
        await decline(id, run, conversation, question);
      }
    } catch (error) {
      if (isNotFound(error)) return undefined;
      const listing = await store.find(conversation);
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
