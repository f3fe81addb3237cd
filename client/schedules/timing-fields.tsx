import { useId, useMemo, useState } from 'react';
import type { Timing } from '../../shared/api/schedules.ts';
import { useAnswerTo } from '../session/use-api.ts';
import { Field, type Options, SelectField } from '../ui/field.tsx';
import { formatInZone, REPEATS, type Rule, ruleOf, WEEKDAYS, whenOf } from './rules.ts';

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];
/** Only days that every month has. */
const DAYS: Options = [
  ...Array.from({ length: 28 }, (_, index) => [`${index + 1}`, `Day ${index + 1}`] as const),
  ['L', 'The last day'],
];

/** Gives its form the fields `when` and `timeZone`. */
export function TimingFields({ saved }: { saved?: Partial<Timing> }) {
  const [rule, setRule] = useState(() => ruleOf(saved?.when ?? '0 9 * * *'));
  const [timeZone, setTimeZone] = useState(saved?.timeZone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone);
  const zones = useId();
  const when = whenOf(rule);
  const { repeat } = rule;
  const bind = (part: keyof Rule) => ({
    required: true,
    value: rule[part],
    onChange: ({ target }: { target: { value: string } }) =>
      setRule({ ...rule, cron: repeat === 'once' ? rule.cron : when, [part]: target.value }),
  });
  return (
    <>
      <input type="hidden" name="when" value={when} />
      <div className="grid grid-cols-2 gap-3">
        <SelectField label="Repeat" options={[...REPEATS]} {...bind('repeat')} />
        {repeat === 'weekly' && (
          <SelectField label="On" options={WEEKDAYS.map((name, index) => [`${index}`, name])} {...bind('weekday')} />
        )}
        {repeat === 'monthly' && <SelectField label="On" options={DAYS} {...bind('day')} />}
        {repeat === 'once' && <Field label="At" type="datetime-local" {...bind('once')} />}
        {repeat === 'cron' && (
          <Field label="Cron rule" data-fields="when" hint="Minute, hour, day, month, weekday" {...bind('cron')} />
        )}
        {!['once', 'cron', 'hourly'].includes(repeat) && <Field label="At" type="time" {...bind('time')} />}
        <Field
          label="Time zone"
          name="timeZone"
          required
          list={zones}
          value={timeZone}
          onChange={({ target }) => setTimeZone(target.value)}
        />
      </div>
      <datalist id={zones}>
        {[...new Set(ZONES)].map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <Preview when={when} timeZone={timeZone.trim()} />
    </>
  );
}

function Preview({ when, timeZone }: Timing) {
  const { body, error } = useAnswerTo<{ next: number[] }>(when && timeZone && 'schedules/preview', { when, timeZone });
  // The zone that counts is the one that was asked about: what is typed since may be none.
  const times = useMemo(() => body?.next.slice(0, 4).map((at) => formatInZone(at, timeZone)), [body]);
  return (
    <div role="status" aria-label="Next runs" className="min-h-19 rounded-lg bg-wash px-3 py-2 text-sm">
      <p className="text-xs font-medium text-muted">Next runs</p>
      {error && <p className="text-bad">{error}</p>}
      <ol className="grid grid-cols-2 gap-x-3 tabular-nums">
        {times?.map((time, index) => (
          <li key={index}>{time}</li>
        ))}
      </ol>
    </div>
  );
}
