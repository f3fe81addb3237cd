// A task's `check`, as its assigner sets and changes it. `decisions/results.ts` runs it.
import { sameName } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { currentTask, findAgent, owedBy } from '../../../shared/state/team-queries.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import type { Team } from '../team.ts';

/** The command in a model's `check` argument, unless that says there is none. */
export const commandIn = (check = ''): string | undefined => (/^(none|null|)$/i.test(check.trim()) ? undefined : check);

/** A check runs with its assigner's rights. */
export function requireCommands(team: Team, assigner: Agent): void {
  if (!team.historyOf(assigner).setup.tools.includes('run_command'))
    throw new Refusal('forbidden', 'A check is a command, and you may not run commands.');
}

/**
 * Replaces the check of a task that `assigner` gave to `owner`, or drops it if there is no `command`. Returns what both
 * are told. A role's schema and guardrails and a workflow's reviews are no part of a task, so they stay as they are.
 */
export function changeCheck(team: Team, assigner: Agent, owner: string, command?: string, id?: string): string {
  const own = owedBy(team.state, owner, 'task').filter(({ from }) => from === assigner.name);
  if (own.length === 0)
    throw new Refusal(
      'forbidden',
      `Nothing was sent. ${owner} has no open task from you, and only its assigner can change a task's check.`,
    );
  const [meant, another] = id ? own.filter(({ task = '' }) => sameName(task, id.trim())) : own;
  const task = meant?.task;
  if (!task || another)
    throw new Refusal('conflict', `Nothing was sent. Set task to one of: ${own.map((open) => open.task).join(', ')}.`);
  if (command === meant.check) return `The check of ${task} is unchanged.`;
  if (command) requireCommands(team, assigner);

  team.record({ type: 'check.changed', agent: assigner.name, task, command });
  // A result that is being judged by the old check starts again with the new one.
  if (findAgent(team.state, owner)?.offer && currentTask(team.state, owner)?.task === task)
    team.agentJobs.get(owner)?.abort();
  return command ? `The check of ${task} is now: ${command}` : `${task} no longer has a check.`;
}
