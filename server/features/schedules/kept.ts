// A schedule as the store holds it.
import { z } from 'zod';
import { Run, Schedule } from '../../../shared/api/schedules.ts';

/** The kind of its record. */
export const KIND = 'schedule';

/** A run keeps its `task` until that is sent, so that a repeat after a crash is the same message even after an edit. */
const KeptRun = Run.extend({ task: z.string().optional() });
export type KeptRun = z.infer<typeof KeptRun>;
export const KeptSchedule = Schedule.extend({ runs: z.array(KeptRun) });
export type KeptSchedule = z.infer<typeof KeptSchedule>;

export interface ScheduleRecord {
  /** Schedules are listed by this, which is the order in which they were made. */
  rank: number;
  schedule: KeptSchedule;
}

export const openRun = ({ runs }: KeptSchedule): KeptRun | undefined =>
  runs.find(({ endedAt }) => endedAt === undefined);

/** The run that the next one has to wait for. A paused one may never be resumed, so it holds up nothing. */
export function activeRun(schedule: KeptSchedule): KeptRun | undefined {
  const run = openRun(schedule);
  return run?.state === 'paused' ? undefined : run;
}
