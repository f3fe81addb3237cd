// What a user, or an agent with their approval, can do to the schedules.
import { nanoid } from 'nanoid';
import { SCHEDULE_LIMITS, ScheduleFields } from '../../shared/api-schedules.ts';
import { parseOrRefuse, Refusal } from '../../shared/refusal.ts';
import type { Host } from '../feature.ts';
import { redact } from '../workspace/secrets.ts';
import type { Runner } from './runner.ts';
import type { KeptSchedule, ScheduleFile } from './schedule-file.ts';
import { comingTimes, nextTime } from './timing.ts';

export type Edits = ReturnType<typeof createEdits>;

export function createEdits(host: Host, runner: Runner, file: ScheduleFile, onChange: () => void) {
  function save(schedule: KeptSchedule): KeptSchedule {
    file.put(schedule);
    onChange();
    return schedule;
  }

  function checked(given: unknown) {
    const fields = parseOrRefuse(ScheduleFields, given);
    const secrets = host.secrets();
    const clean = { ...fields, name: redact(fields.name, secrets), task: redact(fields.task, secrets) };
    // Hiding a secret can make a text longer.
    return { ...parseOrRefuse(ScheduleFields, clean), ...runner.check(fields) };
  }

  /** A new schedule that is valid, and not yet saved. */
  function draft(given: unknown): KeptSchedule {
    const fields = checked(given);
    if (file.all.length >= SCHEDULE_LIMITS.schedules)
      throw new Refusal('too_large', `The limit is ${SCHEDULE_LIMITS.schedules} schedules. Delete one first.`);
    return { ...fields, id: nanoid(), paused: false, nextAt: comingTimes(fields, 1)[0], runs: [] };
  }

  return {
    draft,
    create: (given: unknown): KeptSchedule => save(draft(given)),

    replace(id: string, given: unknown): KeptSchedule {
      const { when, timeZone, paused, nextAt, runs } = file.get(id);
      const fields = checked(given);
      const retimed = fields.when !== when || fields.timeZone !== timeZone;
      return save({ ...fields, id, paused, nextAt: retimed ? comingTimes(fields, 1)[0] : nextAt, runs });
    },

    pause: (id: string): KeptSchedule => save({ ...file.get(id), paused: true }),

    /** The times of a rule that passed during the pause are dropped. A single time is kept, or it would never run. */
    resume(id: string): KeptSchedule {
      const schedule = file.get(id);
      if (!schedule.paused) return schedule;
      return save({ ...schedule, paused: false, nextAt: nextTime(schedule) ?? schedule.nextAt });
    },

    markRead(id: string, only?: string): KeptSchedule {
      const schedule = file.get(id);
      const runs = schedule.runs.map((run) =>
        only === undefined || run.id === only ? { ...run, unread: false } : run,
      );
      return file.put({ ...schedule, runs });
    },
  };
}
