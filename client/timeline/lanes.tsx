import { type KeyboardEvent, use } from 'react';
import { headline } from '../../shared/util/text.ts';
import { ConversationContext } from '../conversation/context.ts';
import { useColour } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';
import { formatSpan } from '../team/time.tsx';
import type { Chart, Span } from './chart.ts';

const LANE_PX = 22;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

export const LOOKS: Record<Span['kind'], string> = {
  model: 'h-3 bg-current/70',
  tool: 'h-3 border border-current/70 bg-current/20',
  waiting: 'h-1.5 bg-[repeating-linear-gradient(-45deg,currentColor_0_1px,transparent_1px_4px)] opacity-70',
};

export function Lanes({ chart, zoom }: { chart: Chart; zoom: number }) {
  const names = [...chart.lanes.keys()];
  const share = (place: number) => `${(100 * place) / (chart.length || 1)}%`;
  return (
    <div style={{ width: `${100 * zoom}%` }} className="overflow-clip px-1.5">
      <div className="relative pt-5">
        {ticksOf(chart, 4 * zoom).map(({ place, at }, index) => (
          <span
            key={index}
            style={{ left: share(place) }}
            className={`absolute inset-y-0 border-l pl-1 text-[10px] whitespace-nowrap tabular-nums ${index % 2 ? 'max-sm:hidden' : ''}`}
          >
            {clock.format(at)}
          </span>
        ))}
        {chart.breaks.map((place) => (
          <span
            key={place}
            title="A stretch with no work, cut short"
            style={{ left: share(place) }}
            className="absolute top-5 bottom-0 w-1 border-x border-dashed border-muted/50"
          />
        ))}
        {[...chart.lanes].map(([name, spans]) => (
          <Lane key={name} name={name} spans={spans} share={share} />
        ))}
        <div role="toolbar" aria-label="Messages" onKeyDown={moveAlongLane}>
          {chart.arrows.map((arrow, index) => (
            <Arrow key={arrow.seq} {...arrow} left={share(arrow.place)} names={names} first={index === 0} />
          ))}
        </div>
      </div>
    </div>
  );
}

/** Evenly spaced places, each with its time. */
function ticksOf({ moments, length }: Chart, count: number): Chart['moments'] {
  return Array.from({ length: length > 0 ? count : 0 }, (_, index) => {
    const place = (length * index) / count;
    const before = moments.findLast((moment) => moment.place <= place) ?? { place, at: 0 };
    return { place, at: before.at + place - before.place };
  });
}

function Lane({ name, spans, share }: { name: string; spans: Span[]; share(place: number): string }) {
  const displayName = useDisplayName();
  const live = use(ConversationContext);
  const { className, style } = useColour(name);
  return (
    <div
      role="toolbar"
      aria-label={displayName(name)}
      onKeyDown={moveAlongLane}
      style={style}
      className={`relative flex h-5.5 items-center before:w-full before:border-t before:border-line/60 ${className}`}
    >
      {spans.map(({ kind, label, seq, from, to, began, ended }, index) => (
        <button
          key={`${seq} ${kind}`}
          type="button"
          tabIndex={index === 0 ? 0 : -1}
          title={`${label} · ${formatSpan(ended - began)}`}
          data-kind={kind}
          onClick={() => live.show(seq)}
          style={{ left: share(from), width: `calc(${share(to - from)} - 1px)` }}
          className={`absolute min-h-0 min-w-[3px] rounded-xs outline-offset-1 hover:outline ${LOOKS[kind]}`}
        />
      ))}
    </div>
  );
}

function Arrow({
  seq,
  mail,
  left,
  names,
  first,
}: Chart['arrows'][number] & { left: string; names: string[]; first: boolean }) {
  const displayName = useDisplayName();
  const live = use(ConversationContext);
  const [from, to] = [names.indexOf(mail.from), names.indexOf(mail.to)];
  return (
    <button
      type="button"
      tabIndex={first ? 0 : -1}
      title={`${displayName(mail.from)} to ${displayName(mail.to)}: ${headline(mail.text, 80)}`}
      onClick={() => live.show(seq)}
      style={{ left, marginTop: (Math.min(from, to) + 0.5) * LANE_PX, height: Math.abs(from - to) * LANE_PX }}
      className={`absolute top-5 -ml-[3.5px] flex min-h-0 w-[7px] min-w-0 flex-col items-center text-ink/55 hover:text-accent ${to < from ? 'rotate-180' : ''}`}
    >
      <span className="size-[3px] rounded-full bg-current" />
      <span className="w-px flex-1 bg-current" />
      <span className="border-x-[3.5px] border-t-[6px] border-x-transparent border-t-current" />
    </button>
  );
}

/** A lane is one stop for Tab, and the arrow keys move along it. */
function moveAlongLane(event: KeyboardEvent): void {
  const { previousElementSibling, nextElementSibling } = event.target as Element;
  const next = { ArrowLeft: previousElementSibling, ArrowRight: nextElementSibling }[event.key];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}
