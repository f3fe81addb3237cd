// The common rules in plain terms, to and from a schedule's `when`.
export const REPEATS = [
  ['daily', 'Every day'],
  ['weekdays', 'Every weekday'],
  ['weekly', 'Every week'],
  ['monthly', 'Every month'],
  ['hourly', 'Every hour'],
  ['once', 'Once'],
  ['cron', 'By a cron rule'],
] as const;

export const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** What the form's fields hold. Each kind of `repeat` uses only some. */
export interface Rule {
  repeat: (typeof REPEATS)[number][0];
  time: string;
  weekday: string;
  day: string;
  once: string;
  cron: string;
}

export function whenOf({ repeat, time, weekday, day, once, cron }: Rule): string {
  const [hour, minute] = time.split(':').map(Number);
  const on = (days: string): string => time && `${minute} ${hour} ${days}`;
  return {
    daily: on('* * *'),
    weekdays: on('* * 1-5'),
    weekly: on(`* * ${weekday}`),
    monthly: on(`${day} * *`),
    hourly: '0 * * * *',
    once,
    cron: cron.trim(),
  }[repeat];
}

/** A preset is recognised by giving back the very same `when`. */
export function ruleOf(when: string): Rule {
  const [minute = '', hour = '', day = '', , weekday = ''] = when.split(' ');
  const time = `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`;
  const isOnce = /^\d{4}-\d\d-\d\dT\d\d:\d\d$/.test(when);
  const rule: Rule = {
    repeat: 'cron',
    time: /^\d\d:\d\d$/.test(time) ? time : '09:00',
    weekday: /^[0-6]$/.test(weekday) ? weekday : '1',
    day: /^([1-9]|1\d|2[0-8]|L)$/.test(day) ? day : '1',
    once: isOnce ? when : '',
    cron: isOnce ? '' : when,
  };
  return REPEATS.map(([repeat]) => ({ ...rule, repeat })).find((each) => whenOf(each) === when) ?? rule;
}

export function describeWhen(when: string): string {
  const { repeat, time, weekday, day } = ruleOf(when);
  return {
    daily: `Every day at ${time}`,
    weekdays: `Every weekday at ${time}`,
    weekly: `Every ${WEEKDAYS[Number(weekday)]} at ${time}`,
    monthly: `On ${day === 'L' ? 'the last day' : `day ${day}`} of every month at ${time}`,
    hourly: 'Every hour',
    once: `Once, on ${when.replace('T', ' at ')}`,
    cron: `By the rule ${when}`,
  }[repeat];
}

/** As the clocks of the schedule's zone show it. */
export const formatInZone = (at: number, timeZone: string): string =>
  new Date(at).toLocaleString(undefined, {
    timeZone,
    weekday: 'short',
    year: new Date(at).getFullYear() === new Date().getFullYear() ? undefined : 'numeric',
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  });
