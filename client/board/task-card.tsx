import { Ban, CircleCheck, CircleDashed, CircleDot, CircleX, CornerDownRight, SquareTerminal } from 'lucide-react';
import { memo, use } from 'react';
import type { Task } from '../../shared/state/process-state.ts';
import { closeOverlays } from '../app/layout.ts';
import { ConversationContext } from '../conversation/context.ts';
import { Name } from '../team/identity.tsx';
import { Spend } from '../team/spend.tsx';
import { counted, unmarked } from '../ui/format.ts';

export const STATES = {
  working: { label: 'In progress', Icon: CircleDot, colour: 'text-accent' },
  pending: { label: 'Waiting', Icon: CircleDashed, colour: 'text-muted' },
  failed: { label: 'Failed', Icon: CircleX, colour: 'text-bad' },
  blocked: { label: 'Blocked', Icon: Ban, colour: 'text-warn' },
  done: { label: 'Done', Icon: CircleCheck, colour: 'text-good' },
};

/** A task changes in place, so this takes its fields. A click goes to its result in the feed, or to its assignment. */
export const TaskCard = memo((props: Task) => {
  const { task, seq, closedSeq, title, owner, state, after, check, checks, result, remarks = [], usage } = props;
  const live = use(ConversationContext);
  const { label, Icon, colour } = STATES[state];
  function show(): void {
    closeOverlays();
    live.show(closedSeq ?? seq);
  }
  return (
    <button
      type="button"
      onClick={show}
      className="flex w-full gap-2 rounded-lg px-2.5 py-2 text-left text-xs text-muted hover:bg-wash"
    >
      <Icon role="img" aria-label={label} className={`mt-0.5 size-3.5 ${colour}`} />
      <span className="min-w-0 flex-1 space-y-1">
        <span className="line-clamp-2 text-sm text-ink">
          <span className="mr-0.5 text-muted tabular-nums">{task}</span> {unmarked(title)}
        </span>
        <span className="flex flex-wrap justify-between gap-x-2">
          <Name name={owner} />
          {usage && usage.input + usage.output > 0 && <Spend usage={usage} />}
        </span>
        {after.length > 0 && (
          <span className="flex gap-1.5">
            <CornerDownRight className="mt-0.5 size-3" /> After {after.join(', ')}
          </span>
        )}
        {check && (
          <span title={`Done only when this passes: ${check}`} className="flex items-center gap-1.5">
            <SquareTerminal className="size-3" /> Check <code className="truncate font-mono text-[11px]">{check}</code>
          </span>
        )}
        {checks && <Checks {...checks} />}
        {result && (
          <span title={result} className="line-clamp-2 border-l-2 pl-2">
            {unmarked(result)}
          </span>
        )}
        {remarks.length > 0 && (
          <span title={remarks.join('\n')} className="line-clamp-3 whitespace-pre-line">
            {remarks.join('\n')}
          </span>
        )}
      </span>
    </button>
  );
});

function Checks({ failed, passed }: NonNullable<Task['checks']>) {
  const Icon = passed ? CircleCheck : CircleX;
  const after = failed > 0 ? ` after ${counted(failed, 'failure')}` : '';
  return (
    <span className={`flex items-center gap-1.5 ${passed ? 'text-good' : 'text-bad'}`}>
      <Icon className="size-3" /> {passed ? `Check passed${after}` : `Check failed ${counted(failed, 'time')}`}
    </span>
  );
}
