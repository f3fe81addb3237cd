// Schedules and the history of their runs. Times are in milliseconds since 1970.
import { z } from 'zod';
import { Permissions } from '../protocol/records.ts';
import { response } from './response.ts';

export const SCHEDULE_LIMITS = { schedules: 200, history: 50, taskLength: 20_000, unanswered: 10 } as const;

/** For one webhook: a body's size, the deliveries in an hour, those that wait for their runs, and those known as repeats. */
export const WEBHOOK_LIMITS = { bytes: 256 * 1024, perHour: 60, waiting: 20, remembered: 1000 } as const;

const words = (limit: number) =>
  z.string().trim().min(1, 'is empty').max(limit, `is longer than the limit of ${limit} characters`);

export const Timing = z.object({
  when: words(200).describe(
    'A cron rule of five fields such as `0 9 * * 1-5`, or one time such as `2030-05-01T09:00`.',
  ),
  timeZone: words(100).describe('The zone of `when`, as an IANA name such as `Europe/Berlin`.'),
});
export type Timing = z.infer<typeof Timing>;

export const ScheduleFields = z.strictObject({
  name: words(100).describe("The title of each run's conversation."),
  task: words(SCHEDULE_LIMITS.taskLength).describe(
    `The first message of each run, of up to ${SCHEDULE_LIMITS.taskLength} characters. It may begin with \`/goal\`.`,
  ),
  ...Timing.partial().shape,
  webhook: z
    .boolean()
    .optional()
    .describe('With `true`, a signed delivery starts a run. Without it, `when` and `timeZone` are needed.'),
  role: words(200).optional().describe("The first agent's role. Without one, the Team Leader leads the team."),
  workflow: words(200).optional().describe('A workflow to follow.'),
  model: words(200).optional().describe('The model of every agent whose role names none.'),
  workspace: words(4096).optional().describe("Where it works. By default the server's, when the schedule is saved."),
  permissions: Permissions.optional().describe("Its mode. By default the server's, when the schedule is saved."),
  branch: z
    .boolean()
    .optional()
    .describe('With `true`, each run works on a new branch, and leaves the workspace as it is.'),
  budget: z
    .strictObject({ tokens: z.int().positive().optional(), usd: z.number().positive().optional() })
    .optional()
    .describe('The `tokens` or `usd` that each run may spend.'),
});
export type ScheduleFields = z.infer<typeof ScheduleFields>;

export const Run = z.object({
  id: z.string(),
  dueAt: z.number().optional().describe('When it was due, or delivered. Absent if the user started it.'),
  startedAt: z.number(),
  endedAt: z.number().optional().describe('Until it has ended or paused, no other run of its schedule starts.'),
  conversation: z.string().optional(),
  state: z
    .enum(['starting', 'working', 'needs_user', 'paused', 'stopped', 'done', 'failed'])
    .describe('A run is `stopped` if it was still paused when the next one started.'),
  summary: z.string().optional().describe('The start of its answer, what it waits for, or why it paused or failed.'),
  unanswered: z
    .array(z.object({ message: z.string(), text: z.string() }))
    .optional()
    .describe('The first of its questions to the user, which were declined because nobody attends a run.'),
  unread: z.boolean(),
});
export type Run = z.infer<typeof Run>;

export const Schedule = ScheduleFields.required({ timeZone: true, workspace: true, permissions: true }).extend({
  id: z.string(),
  paused: z.boolean(),
  nextAt: z
    .number()
    .optional()
    .describe('In the past while a due run waits for the one before it. Absent when no time is left.'),
  problem: z.string().optional().describe('Why no run can start now, such as that its role is gone.'),
  waiting: z.number().optional().describe('How many deliveries wait for their runs.'),
  url: z.string().optional().describe("Its webhook's address."),
  secret: z.string().optional().describe("Its webhook's secret, only in the answer to the request that made it."),
  runs: z.array(Run).describe('The newest first.'),
});
export type Schedule = z.infer<typeof Schedule>;

export const Delivered = z.object({
  outcome: z
    .enum(['queued', 'repeated', 'ignored'])
    .describe("Only `queued` starts a run. GitHub's ping is `ignored`."),
});
export type Delivered = z.infer<typeof Delivered>;

/** Without `run`, it marks all of them. */
export const ReadMark = z.object({ run: z.string().optional() });

export const UnreadRuns = response(() => ({
  unread: z.array(z.object({ schedule: z.string(), run: z.string(), conversation: z.string().optional() })),
}));
export type UnreadRuns = z.infer<typeof UnreadRuns>;
