import { sameName } from '../../../shared/protocol/names.ts';
import type { Team } from '../team.ts';
import { setGoal } from './goal.ts';
import { endWorkflow, startWorkflow } from './workflow.ts';

/**
 * Carries out `/goal TEXT`, `/goal`, `/workflow NAME [TEXT]` or `/workflow leave`, from any client. Returns the words
 * that are left for the leader, which may be none, or undefined if this was no command.
 */
export function runSlashCommand(team: Team, text: string): string | undefined {
  const [, command, rest = ''] = /^\/(goal|workflow)(?:\s+(.*))?$/s.exec(text.trim()) ?? [];
  if (!command) return undefined;
  if (command === 'goal') {
    setGoal(team, rest);
    return rest && `Work until this goal is met, which a reviewer will judge: ${rest}`;
  }
  const { name, task } = splitName(rest, team.world.workflowNames(team.state.workspace));
  if (name === 'leave') endWorkflow(team, 'left');
  else startWorkflow(team, name);
  return task || (name === 'leave' ? '' : `Follow the workflow ${name}.`);
}

/** A name may hold spaces, so it is what stands in quotes, or the longest known name at the start, or the first word. */
function splitName(text: string, known: readonly string[]): { name: string; task: string } {
  const [, quoted, afterQuotes = ''] = /^["“](.+?)["”]\s*(.*)$/s.exec(text) ?? [];
  if (quoted) return { name: quoted, task: afterQuotes };
  const startsText = (name: string): boolean => sameName(text.slice(0, name.length + 1).trimEnd(), name);
  const [name = text.split(/\s/, 1)[0] ?? ''] = known.filter(startsText).sort((a, b) => b.length - a.length);
  return { name, task: text.slice(name.length).trimStart() };
}
