import { Brain, RotateCw, TriangleAlert } from 'lucide-react';
import { LEADER, USER } from '../../shared/protocol/names.ts';
import type { RoundRow } from '../../shared/transcript/rows.ts';
import { ownCalls } from '../../shared/transcript/story.ts';
import { secondsUntil } from '../../shared/util/clock.ts';
import { CallView } from '../calls/call-view.tsx';
import { draftCall } from '../calls/draft-call.ts';
import { useIsFound, useLive } from '../conversation/context.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { useSilence } from '../team/silence.ts';
import { useNow } from '../team/time.tsx';
import { Clamp } from '../ui/clamp.tsx';
import { Fold } from '../ui/fold.tsx';
import { Spinner, Tag } from '../ui/marks.tsx';
import { Speech } from './speech.tsx';

const LINE = 'flex items-center gap-1.5 py-0.5 text-sm text-muted';

interface Props {
  row: RoundRow;
  continues: boolean;
  /** Nothing is cut short or left out. */
  whole: boolean;
}

export function RoundView({ row, continues, whole }: Props) {
  return (
    <Speech from={row.agent} at={row.at} mail={row.sent} continues={continues}>
      <RoundBody row={row} whole={whole} />
    </Speech>
  );
}

export function RoundBody({ row, whole }: Omit<Props, 'continues'>) {
  const calls = whole ? row.calls : ownCalls(row);
  return (
    <>
      {row.status === 'discarded' ? (
        <FailedAttempt row={row} />
      ) : row.summary ? (
        <Summary row={row} />
      ) : (
        <Words row={row} whole={whole} />
      )}
      <Warning text={row.warning} />
      {calls.length > 0 && (
        <div>
          {calls.map((call) => (
            <CallView key={call.call} call={call} />
          ))}
        </div>
      )}
    </>
  );
}

export const Warning = ({ text }: { text?: string }) =>
  text && (
    <p className="flex gap-1.5 py-0.5 text-sm text-warn">
      <TriangleAlert className="mt-0.5 size-3.5" /> <span className="min-w-0">{text}</span>
    </p>
  );

function Words({ row, whole }: Omit<Props, 'continues'>) {
  const draft = useLive((live) => live.drafts.get(row.round));
  const streaming = row.status === 'streaming';
  const silence = useSilence(streaming ? row.round : undefined);
  const { text, reasoning } = (streaming && draft) || row;
  const found = useIsFound(row.reasoning);
  const forUser = row.agent === LEADER || row.sent.some((mail) => mail.to === USER);
  const call = draftCall(draft);
  const words = text?.trim() && <Markdown text={text} />;
  return (
    <>
      {reasoning && (
        <Fold
          startsOpen={found}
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
        <div aria-busy={streaming} className={streaming && !call && !silence ? 'streaming' : ''}>
          {whole || forUser ? words : <Clamp>{words}</Clamp>}
        </div>
      )}
      {streaming && (silence || call || !words) && (
        <p className={LINE}>
          <Spinner />
          <span className="max-w-11/12 shrink-0 truncate">{silence ?? call?.title ?? 'Thinking'}</span>
          <span className="truncate font-mono text-xs">{call?.text.slice(-60)}</span>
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
  const now = useNow();
  return now < until && <span className="text-warn tabular-nums">Trying again in {secondsUntil(until, now)} s.</span>;
}
