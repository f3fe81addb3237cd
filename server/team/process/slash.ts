import type { Team } from '../team.ts';
import { setGoal } from './goal.ts';
import { endWorkflow, startWorkflow } from './workflow.ts';

/**
 * Carries out `/goal TEXT`, `/goal`, `/workflow NAME [TEXT]` or `/workflow leave`, from any client. Returns the words
 * that are left for the leader: all of them if this was no command.
 */
export function runSlashCommand(team: Team, text: string): string {
  const [, command, rest = ''] = /^\/(goal|workflow)(?:\s+(.*))?$/s.exec(text.trim()) ?? [];
  if (!command) return text;
  if (command === 'goal') {
    setGoal(team, rest);
    return rest && `Work until this goal is met, which a reviewer will judge: ${rest}`;
  }
  const [, name = '', task = ''] = /^(\S*)\s*(.*)$/s.exec(rest) ?? [];
  if (name === 'leave') endWorkflow(team, 'left');
  else startWorkflow(team, name);
  return task || (name === 'leave' ? '' : `Follow the workflow ${name}.`);
}
