import { findTask } from '../../../shared/apply-process.ts';
import type { Task } from '../../../shared/process-state.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Agent, TeamState } from '../../../shared/team-state.ts';
import { clip } from '../../../shared/text.ts';
import { reply } from '../mail.ts';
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

/** Closes the tasks that came after one that failed. That failure has already woken their assigner. */
export function blockDependants(team: Team): void {
  const { state } = team;
  const isLost = (task?: Task): boolean => task?.state === 'failed' || task?.state === 'blocked';
  if (!state.tasks.some(isLost)) return;
  const hasFailed = (id: string): boolean => isLost(findTask(state, id));
  for (const request of state.requests) {
    const failed = !request.read && request.after?.find(hasFailed);
    if (!failed) continue;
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
