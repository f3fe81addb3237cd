// Schedules and the history of their runs. Times are in milliseconds since 1970.
import { z } from 'zod';
import { Permissions } from './records.ts';
import { response } from './response.ts';

export const SCHEDULE_LIMITS = { schedules: 200, history: 50, taskLength: 20_000 } as const;

const words = (limit: number) =>
  z.string().trim().min(1, 'is empty').max(limit, `is longer than the limit of ${limit} characters`);

export const Timing = z.object({
  /** A cron rule of five fields, or one date and time such as `2030-05-01T09:00`. */
  when: words(200),
  /** An IANA name such as `Europe/Berlin`. */
  timeZone: words(100),
});
export type Timing = z.infer<typeof Timing>;

export const ScheduleFields = z.strictObject({
  ...Timing.shape,
  name: words(100),
  /** The first message of each run. */
  task: words(SCHEDULE_LIMITS.taskLength),
  /** The first agent's role. Without one, the Team Leader leads the team. */
  role: words(200).optional(),
  workflow: words(200).optional(),
  model: words(200).optional(),
  /** These two default to the server's, as they are when the schedule is saved. */
  workspace: words(4096).optional(),
  permissions: Permissions.optional(),
  /** For each run. */
  budget: z.strictObject({ tokens: z.int().positive().optional(), usd: z.number().positive().optional() }).optional(),
});
export type ScheduleFields = z.infer<typeof ScheduleFields>;

export const Run = z.object({
  id: z.string(),
  /** When it was due. Absent if the user started it. */
  dueAt: z.number().optional(),
  startedAt: z.number(),
  /** Until it has ended, no other run of its schedule starts. */
  endedAt: z.number().optional(),
  conversation: z.string().optional(),
  state: z.enum(['starting', 'working', 'needs_user', 'paused', 'done', 'failed']),
  /** The start of its answer, or why it paused or failed. */
  summary: z.string().optional(),
  unread: z.boolean(),
});
export type Run = z.infer<typeof Run>;

export const Schedule = ScheduleFields.required({ workspace: true, permissions: true }).extend({
  id: z.string(),
  paused: z.boolean(),
  /** In the past while a due run waits for the one before it. Absent when no time is left. */
  nextAt: z.number().optional(),
  /** The newest first. */
  runs: z.array(Run),
});
export type Schedule = z.infer<typeof Schedule>;

/** Without `run`, it marks all of them. */
export const ReadMark = z.object({ run: z.string().optional() });

export const UnreadRuns = response(() => ({
  unread: z.array(z.object({ schedule: z.string(), run: z.string(), conversation: z.string().optional() })),
}));
export type UnreadRuns = z.infer<typeof UnreadRuns>;
