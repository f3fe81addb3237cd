import type { Schedule, ScheduleFields } from '../../shared/api-schedules.ts';
import type { ListFrame } from '../../shared/frames.ts';
import type { TeamState } from '../../shared/team-state.ts';

/** How a schedule starts and follows its runs. */
export interface Runner {
  /** Refuses a workspace, role, workflow or model that does not exist, and fills in the server's defaults. */
  check(fields: ScheduleFields): Pick<Schedule, 'workspace' | 'permissions'>;
  create(schedule: Schedule): Promise<string>;
  /** Safe to repeat with the same `id` and `text`. */
  send(conversation: string, message: { id: string; title: string; text: string }): Promise<void>;
  /** Resolves when all that led to this state is stored. */
  stateOf(conversation: string): Promise<TeamState>;
  /** Closes a question to the user with no answer. */
  decline(conversation: string, message: string): Promise<void>;
  watch(listener: (frame: ListFrame) => void): void;
}
