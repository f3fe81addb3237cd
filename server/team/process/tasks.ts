import { Refusal } from '../../../shared/protocol/refusal.ts';
import { findTask } from '../../../shared/state/apply-process.ts';
import type { Task } from '../../../shared/state/process-state.ts';
import type { Agent, Request, TeamState } from '../../../shared/state/team-state.ts';
import { oncePer } from '../../../shared/util/once.ts';
import { clip } from '../../../shared/util/text.ts';
import { reply } from '../mail/mail.ts';
import type { Team } from '../team.ts';

/** The ids in an assignment's `after`. They can only be its assigner's own earlier tasks, so no cycle can form. */
export const requireEarlierTasks = (state: TeamState, assigner: Agent, ids: string[]): string[] =>
  ids.map((id) => {
    const task = findTask(state, id.trim().toUpperCase());
    if (task?.from !== assigner.name)
      throw new Refusal(
        'not_found',
        `You have assigned no task "${clip(id, 50)}". The next id will be T${state.counts.tasks + 1}.`,
      );
    if (task.state === 'failed' || task.state === 'blocked')
      throw new Refusal(
        'conflict',
        `${task.task} has ${task.state === 'failed' ? 'failed' : 'been blocked'}, so nothing can come after it.`,
      );
    return task.task;
  });

const blockedTasks = oncePer((requests: readonly Request[], state: TeamState) => {
  const isLost = (task?: Task): boolean => task?.state === 'failed' || task?.state === 'blocked';
  const lost = new Set(state.tasks.filter(isLost).map(({ task }) => task));
  const found: { request: Request; failed: string }[] = [];
  // Each task comes after earlier ones only, so one pass finds a whole chain.
  for (const request of lost.size > 0 ? requests : []) {
    const failed = !request.read && request.after?.find((id) => lost.has(id));
    if (!failed) continue;
    found.push({ request, failed });
    if (request.task) lost.add(request.task);
  }
  return found;
});

/** Closes the tasks that came after one that failed. That failure has already woken their assigner. */
export function blockDependants(team: Team): void {
  for (const { request, failed } of blockedTasks(team.state.requests, team.state)) {
    team.record({ type: 'message.withdrawn', message: request.message, agent: request.to });
    reply(
      team,
      request,
      'failure',
      `Not started: it comes after ${failed}, which did not finish. Assign it again when it can go ahead.`,
      { urgency: 'quiet' },
    );
  }
}
