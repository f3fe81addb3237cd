import { Folder, Gauge, Square } from 'lucide-react';
import { use } from 'react';
import type { TeamState } from '../../shared/state/team-state.ts';
import { formatCost } from '../../shared/state/usage.ts';
import { closeOverlays, layout } from '../app/layout.ts';
import { ConversationContext, useCommand } from '../conversation/context.ts';
import { isInYourCare } from '../people/you.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { folderName } from '../ui/format.ts';
import { Late, loadOnUse } from '../ui/late.tsx';
import { SidePanel } from '../ui/side-panel.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { isRunning } from './activity.ts';
import { AgentTree } from './agent-tree.tsx';
import { formatCount, Spend } from './spend.tsx';

const CommandsPane = loadOnUse(() => import('./commands-pane.tsx'));
const ResultsPane = loadOnUse(() => import('../results/results-pane.tsx'));
const BoardPane = loadOnUse(() => import('../board/board-pane.tsx'));
const WorkflowPane = loadOnUse(() => import('../workflow/workflow-pane.tsx'));
const ChangesPane = loadOnUse(() => import('../changes/changes-pane.tsx'));

export function TeamDock({ state }: { state: TeamState }) {
  const live = use(ConversationContext);
  const command = useCommand();
  const open = layout.use('drawer') === 'team';
  const jobs = state.agents.flatMap((agent) => agent.jobs).length;
  return (
    <SidePanel side="right" label="Team" open={open} onClose={closeOverlays}>
      <div className="flex shrink-0 items-start gap-1 border-b p-2">
        <Tabs
          label="Panes"
          className="grid flex-1 grid-cols-[repeat(3,auto)] gap-y-0.5 *:justify-start"
          value={live.pane}
          onChange={(pane) => live.change({ pane })}
          tabs={[
            ['agents', 'Team', state.agents.length],
            ['tasks', 'Tasks'],
            ['workflow', 'Workflow'],
            ['commands', 'Commands', jobs],
            ['changes', 'Changes'],
            ['results', 'Results'],
          ]}
        />
        {isInYourCare(state) && (
          <IconButton
            icon={Square}
            look="plain"
            label="Stop team"
            className="[&_svg]:size-3 [&_svg]:fill-current"
            // Commands in the background outlive a turn, and only a stop ends them.
            disabled={!isRunning(state) && jobs === 0}
            onClick={() => command('stop', {})}
          />
        )}
      </div>
      <div className="min-h-0 flex-1 overflow-y-auto p-1.5">
        <Late key={live.pane}>
          {live.pane === 'agents' && <AgentTree state={state} />}
          {live.pane === 'tasks' && <BoardPane state={state} />}
          {live.pane === 'workflow' && <WorkflowPane state={state} />}
          {live.pane === 'commands' && <CommandsPane state={state} />}
          {live.pane === 'changes' && <ChangesPane />}
          {live.pane === 'results' && <ResultsPane />}
        </Late>
      </div>
      <ul className="space-y-1.5 border-t px-4 py-3 text-xs text-muted *:flex *:items-center *:gap-2 [&_svg]:size-3.5">
        <li title={state.workspace}>
          <Folder /> <span className="truncate">{folderName(state.workspace)}</span>
        </li>
        <li aria-label="Spent in all">
          <Gauge /> <Spend usage={state.usage} />
          <Button
            small
            look="quiet"
            className="-my-1.5 -mr-2 ml-auto text-xs"
            onClick={() => live.change({ costs: true })}
          >
            Costs
          </Button>
        </li>
        {state.budget && <Budget share={state.spent / state.budget} total={`${formatCount(state.budget)} tokens`} />}
        {state.budgetUsd && (
          <Budget share={(state.usage.usd ?? 0) / state.budgetUsd} total={formatCost({ usd: state.budgetUsd })} />
        )}
      </ul>
    </SidePanel>
  );
}

function Budget({ share, total }: { share: number; total: string }) {
  const percent = Math.round(100 * share);
  return (
    <li>
      <span className="h-1 flex-1 overflow-clip rounded-full bg-line">
        <span style={{ width: `${percent}%` }} className={`block h-full ${percent >= 80 ? 'bg-warn' : 'bg-accent'}`} />
      </span>
      {percent}% of {total}
    </li>
  );
}
