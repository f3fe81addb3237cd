import { USER } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { currentTask } from '../../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../../shared/state/team-state.ts';

/**
 * What members were told to do differently, by task. It travels with the task's result, because the assigner wrote that
 * task, and any that come after it, without knowing of the change.
 */
export class Redirects {
  private readonly byTask = new Map<string, Set<string>>();

  /** `state` is from before the delivery. */
  onDelivered(state: TeamState, agent: Agent, { from, kind, urgency, text, task, after = [] }: Mail): void {
    // A chain passes them on, since its last task is as old as its first.
    for (const earlier of after) for (const redirect of this.byTask.get(earlier) ?? []) this.add(task, redirect);

    const isRedirect = kind === 'user' || (kind === 'note' && urgency === 'now');
    // The user's message reopens a task that a stop had closed.
    const affected = currentTask(state, agent.name) ?? agent.unfinished[0];
    if (isRedirect && affected)
      this.add(affected.task, `${from === USER ? 'The user' : from} to ${agent.name}: ${JSON.stringify(text)}`);
  }

  remarksOn(task = ''): string[] {
    const redirects = this.byTask.get(task);
    if (!redirects) return [];
    return ['These words came during the work, and count over any task that was written before them.', ...redirects];
  }

  keepOnly(tasks: ReadonlySet<string>): void {
    for (const task of this.byTask.keys()) if (!tasks.has(task)) this.byTask.delete(task);
  }

  private add(task: string | undefined, redirect: string): void {
    if (task) this.byTask.set(task, (this.byTask.get(task) ?? new Set<string>()).add(redirect));
  }
}
