import type { Timing } from '../../../shared/api/schedules.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { lazyPackage } from '../../platform/lazy-package.ts';

const croner = lazyPackage<typeof import('croner')>('croner');

function requireZone(timeZone: string): void {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
  } catch {
    throw new Refusal('invalid', `"${timeZone}" is not a time zone. Use a name such as Europe/Berlin or UTC.`);
  }
}

/** Up to `count` times that follow `after`. */
function timesAfter({ when, timeZone }: Timing, after: number, count: number): number[] {
  const { Cron } = croner();
  try {
    const rule = new Cron(when.replace(/^(\d{4}-\d\d-\d\d) /, '$1T'), { timezone: timeZone, mode: '5-part' });
    const times: number[] = [];
    while (times.length < count) {
      const next = rule.nextRun(new Date(times.at(-1) ?? after));
      if (!next) break;
      times.push(next.getTime());
    }
    return times;
  } catch {
    throw new Refusal(
      'invalid',
      `"${when}" is neither a cron rule of five fields nor a time such as 2030-05-01T09:00. A rule gives the minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7), with * for any, as in "0 9 * * 1-5".`,
    );
  }
}

/** A schedule that only its webhook starts has no `when`. */
type MaybeTimed = { when?: string; timeZone: string };

export const nextTime = ({ when, timeZone }: MaybeTimed, after = Date.now()): number | undefined =>
  when ? timesAfter({ when, timeZone }, after, 1)[0] : undefined;

/** Refuses a timing that will never come. */
export function comingTimes({ when, timeZone }: MaybeTimed, count: number): number[] {
  requireZone(timeZone);
  if (!when) return [];
  const times = timesAfter({ when, timeZone }, Date.now(), count);
  if (times.length > 0) return times;
  throw new Refusal('invalid', `"${when}" names no time in the future in ${timeZone}.`);
}
