import { findTask } from '../../../shared/state/apply-process.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';

/** How a task's check stands, if it has or had one. */
export function describeCheck(state: TeamState, id?: string): string | undefined {
  const { check, checks, droppedCheck } = findTask(state, id) ?? {};
  if (!check) return droppedCheck && `The task's check was dropped by its assigner: ${droppedCheck}`;
  if (!checks) return `The task's check has not run: ${check}`;
  if (checks.passed) return `The task's check passed: ${check}`;
  return `The task's check failed ${checks.failed === 1 ? 'once' : `${checks.failed} times`}: ${check}`;
}
