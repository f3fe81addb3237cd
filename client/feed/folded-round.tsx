import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { RoundRow } from '../../shared/transcript/rows.ts';
import { ownCalls } from '../../shared/transcript/story.ts';
import { headline } from '../../shared/util/text.ts';
import { CallSights, CallTags, CallTitle, isChange } from '../calls/call-view.tsx';
import { Avatar, Name } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';
import { unmarked } from '../ui/format.ts';
import { Tag } from '../ui/marks.tsx';
import { RoundBody, Warning } from './round-view.tsx';
import { RowTools } from './row-tools.tsx';

/** A member's finished round as one line, which opens to show all of it. */
export function FoldedRound({ row, startsOpen }: { row: RoundRow; startsOpen: boolean }) {
  const displayName = useDisplayName();
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? startsOpen;
  return (
    <article aria-label={`From ${displayName(row.agent)}`}>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className="flex h-6 max-w-full items-center gap-1.5 rounded text-left text-sm text-muted hover:text-ink"
      >
        <span className="mr-1 flex max-w-[32vw] shrink-0 items-center gap-2.5 sm:max-w-56">
          <Avatar name={row.agent} />
          <Name name={row.agent} />
        </span>
        {!open && <Gist row={row} />}
        <ChevronRight className={`size-3.5 opacity-60 transition-transform ${open ? 'rotate-90' : ''}`} />
      </button>
      <div className="space-y-1 overflow-y-clip pl-8.5">
        {open ? (
          <RoundBody row={row} whole />
        ) : (
          <>
            <Warning text={row.warning} />
            {row.calls.map((call) => (
              <CallSights key={call.call} call={call} />
            ))}
          </>
        )}
      </div>
      {open && <RowTools row={row} />}
    </article>
  );
}

function Gist({ row }: { row: RoundRow }) {
  const calls = ownCalls(row);
  // The call that matters most speaks for the round: one that needs attention, a change, or a command.
  const call =
    calls.find(({ status }) => status !== 'ok') ??
    calls.find(isChange) ??
    calls.find(({ tool }) => tool === 'run_command') ??
    calls[0];
  if (call)
    return (
      <>
        <CallTitle call={call} />
        {calls.length > 1 && <span className="shrink-0 text-xs">+{calls.length - 1} more</span>}
        <CallTags call={call} />
      </>
    );
  const words = unmarked(headline(row.text || (row.reasoning ?? ''), 200));
  return (
    <>
      <span className="truncate">
        {row.summary ? 'Condensing its history' : words || (row.status === 'done' && 'Ended its turn')}
      </span>
      {row.status === 'interrupted' && <Tag tone="warn">Interrupted</Tag>}
    </>
  );
}
