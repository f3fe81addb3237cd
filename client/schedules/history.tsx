import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { Run, Schedule } from '../../shared/api/schedules.ts';
import { linkTo } from '../app/route.ts';
import { Tag, type Tone } from '../ui/marks.tsx';
import { plainText } from './plain-text.ts';
import { formatInZone } from './rules.ts';

const SHOWN_AT_FIRST = 3;

const STATES: Record<Run['state'], [Tone, string]> = {
  starting: ['accent', 'Starting'],
  working: ['accent', 'Working'],
  needs_user: ['warn', 'Needs you'],
  paused: ['warn', 'Paused'],
  stopped: ['warn', 'Stopped'],
  done: ['good', 'Done'],
  failed: ['bad', 'Failed'],
};

/** The latest runs and all unread ones, until the user asks for the rest. */
export function History({ schedule: { runs, timeZone } }: { schedule: Schedule }) {
  const [all, setAll] = useState(false);
  const shown = runs.filter(({ unread }, index) => all || unread || index < SHOWN_AT_FIRST);
  if (runs.length === 0) return null;
  return (
    <ul aria-label="History" className="divide-y border-t">
      {shown.map((run) => (
        <li key={run.id}>
          <RunLine run={run} timeZone={timeZone} />
        </li>
      ))}
      {shown.length < runs.length && (
        <li>
          <button type="button" className="w-full px-4 py-2 text-muted hover:bg-wash" onClick={() => setAll(true)}>
            Show all {runs.length} runs
          </button>
        </li>
      )}
    </ul>
  );
}

function RunLine({ run, timeZone }: { run: Run; timeZone: string }) {
  const [tone, words] = STATES[run.state];
  const { summary = '', unanswered = [] } = run;
  const style = 'flex items-center gap-3 px-4 py-2.5';
  const content = (
    <span className="min-w-0 flex-1">
      <span className="flex flex-wrap items-center gap-x-2">
        <span className={`tabular-nums ${run.unread ? 'font-medium' : ''}`}>
          {formatInZone(run.startedAt, timeZone)}
        </span>
        <Tag tone={tone}>{words}</Tag>
        {run.unread && <Tag tone="accent">Unread</Tag>}
        {run.dueAt === undefined && <span className="text-xs text-muted">By hand</span>}
      </span>
      <span className="line-clamp-2 text-muted">{run.state === 'done' ? plainText(summary) : summary}</span>
      {unanswered.map(({ message, text }) => (
        <span key={message} className="line-clamp-2 text-warn">
          Nobody was there to answer: {plainText(text)}
        </span>
      ))}
    </span>
  );
  if (!run.conversation) return <div className={style}>{content}</div>;
  return (
    <a href={linkTo(run.conversation)} className={`${style} -outline-offset-2 hover:bg-panel`}>
      {content}
      <ChevronRight className="text-muted" />
    </a>
  );
}
