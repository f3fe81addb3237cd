// A schedule as the store holds it.
import type { Run, Schedule } from '../../../shared/api/schedules.ts';

export const RECORD_KIND = 'schedule';

/** A run keeps its `task` until that is sent, so that a repeat after a crash is the same message even after an edit. */
export type StoredRun = Run & { task?: string };
export type StoredSchedule = Omit<Schedule, 'runs'> & { runs: StoredRun[] };

export interface ScheduleRecord {
  /** The order of creation, in which schedules are listed. */
  rank: number;
  schedule: StoredSchedule;
}

export const openRun = ({ runs }: StoredSchedule): StoredRun | undefined =>
  runs.find(({ endedAt }) => endedAt === undefined);

/** The run that the next one has to wait for. A paused one may never be resumed, so it holds up nothing. */
export function activeRun(schedule: StoredSchedule): StoredRun | undefined {
  const run = openRun(schedule);
  return run?.state === 'paused' ? undefined : run;
}
