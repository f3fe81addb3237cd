import { ChevronRight, Target, Workflow } from 'lucide-react';
import { use } from 'react';
import { whyNotSteer } from '../../shared/protocol/rights.ts';
import type { TeamState } from '../../shared/state/team-state.ts';
import { ConversationContext, useCommand, useMay } from '../conversation/context.ts';
import { Button } from '../ui/button.tsx';

/** What the team is being held to, just above the composer. */
export function ProcessBar({ state: { workflow: run, goal } }: { state: TeamState }) {
  const { openPane } = use(ConversationContext);
  const command = useCommand();
  const steers = useMay(whyNotSteer);
  const node = run?.definition.nodes.find(({ id }) => id === run.node);
  return (
    <div className="column flex shrink-0 flex-wrap items-center gap-x-3 pb-1 text-sm text-muted empty:hidden [&_svg]:size-3.5">
      {run?.status === 'running' && (
        <Button
          look="quiet"
          title="Show the workflow"
          small
          className="max-w-full"
          onClick={() => openPane('workflow')}
        >
          <Workflow className="text-accent" />
          <span className="truncate">{run.definition.name}</span>
          {node && (
            <>
              <ChevronRight className="-mx-0.5 opacity-60" /> <span className="truncate text-ink">{node.name}</span>
            </>
          )}
        </Button>
      )}
      {goal?.status === 'active' && (
        <section aria-label="Goal" className="flex min-w-0 grow basis-64 items-center gap-1.5 pl-2">
          <Target className="text-accent" /> <span className="font-medium">Goal</span>
          <span title={goal.text} className="truncate text-ink">
            {goal.text}
          </span>
          {steers && (
            <Button look="quiet" small className="ml-auto" onClick={() => command('send', { text: '/goal' })}>
              Drop
            </Button>
          )}
        </section>
      )}
    </div>
  );
}
