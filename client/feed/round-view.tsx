import { Brain, RotateCw } from 'lucide-react';
import { useEffect, useState } from 'react';
import { LEADER, USER } from '../../shared/names.ts';
import type { RoundRow } from '../../shared/transcript-rows.ts';
import { CallView } from '../calls/call-view.tsx';
import { useLive } from '../conversation/context.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { Clamp } from '../ui/clamp.tsx';
import { Fold } from '../ui/fold.tsx';
import { Spinner, Tag } from '../ui/marks.tsx';
import { Speech } from './speech.tsx';

/** Low enough for five streams to fit on a laptop's screen. */
const STREAM_HEIGHT = 72;
const LINE = 'flex items-center gap-1.5 py-0.5 text-sm text-muted';

export function RoundView({ row, continues }: { row: RoundRow; continues: boolean }) {
  return (
    <Speech from={row.agent} at={row.at} mail={row.sent} continues={continues}>
      {row.status === 'discarded' ? (
        <FailedAttempt row={row} />
      ) : row.summary ? (
        <Summary row={row} />
      ) : (
        <Words row={row} />
      )}
      {row.calls.length > 0 && (
        <div>
          {row.calls.map((call) => (
            <CallView key={call.call} call={call} />
          ))}
        </div>
      )}
    </Speech>
  );
}

function Words({ row }: { row: RoundRow }) {
  const draft = useLive((live) => live.drafts.get(row.round));
  const streaming = row.status === 'streaming';
  const { text, reasoning } = (streaming && draft) || row;
  // Members stream side by side, so each keeps to a few lines. What is meant for the user is shown whole.
  const whole = row.agent === LEADER || row.sent.some((mail) => mail.to === USER);
  const words = text?.trim() && <Markdown text={text} />;
  return (
    <>
      {reasoning && (
        <Fold
          title={
            <>
              <Brain /> Reasoning
            </>
          }
        >
          <p className="border-l-2 pl-3 text-sm whitespace-pre-wrap text-muted">{reasoning}</p>
        </Fold>
      )}
      {words && (
        <div aria-busy={streaming} className={streaming && !draft?.tool ? 'streaming' : ''}>
          {whole ? (
            words
          ) : (
            <Clamp height={streaming ? STREAM_HEIGHT : undefined} tail={row.status !== 'done'}>
              {words}
            </Clamp>
          )}
        </div>
      )}
      {streaming && (draft?.tool || !words) && (
        <p className={LINE}>
          <Spinner />
          <span className="shrink-0">{draft?.tool ? 'Writing a call' : 'Thinking'}</span>
          <span className="truncate font-mono text-xs">{draft?.tool?.slice(-60)}</span>
        </p>
      )}
      {row.status === 'interrupted' && (
        <p>
          <Tag tone="warn">Interrupted</Tag>
        </p>
      )}
      {row.status === 'done' && !words && row.calls.length === 0 && <p className={LINE}>Ended its turn.</p>}
    </>
  );
}

function Summary({ row }: { row: RoundRow }) {
  return (
    <p className={LINE}>
      {row.status === 'streaming' && <Spinner />} Condensing its history
      {row.status === 'interrupted' && <Tag tone="warn">Interrupted</Tag>}
    </p>
  );
}

function FailedAttempt({ row }: { row: RoundRow }) {
  const due = useLive(
    ({ state }) => !state?.paused && state?.agents.some(({ retryAt }) => retryAt && retryAt === row.retryAt),
  );
  return (
    <p className="flex gap-1.5 py-0.5 text-sm text-muted">
      <RotateCw className="mt-0.5 size-3.5 text-warn" />
      <span className="min-w-0">
        {row.error ?? 'This attempt was cut short.'} {due && row.retryAt && <Countdown until={row.retryAt} />}
      </span>
    </p>
  );
}

function Countdown({ until }: { until: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (now >= until) return;
    const timer = setTimeout(() => setNow(Date.now()), 500);
    return () => clearTimeout(timer);
  }, [now, until]);
  return (
    now < until && <span className="text-warn tabular-nums">Trying again in {Math.ceil((until - now) / 1000)} s.</span>
  );
}
