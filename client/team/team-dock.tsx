import { Folder, Gauge, Shield, Square } from 'lucide-react';
import { useState } from 'react';
import type { TeamState } from '../../shared/team-state.ts';
import { closeOverlays, layout } from '../app/layout.ts';
import { useCommand } from '../conversation/context.ts';
import { MODES } from '../start/modes.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { folderName, formatTokens } from '../ui/format.ts';
import { SidePanel } from '../ui/side-panel.tsx';
import { AgentCard } from './agent-card.tsx';

export const isRunning = ({ state }: TeamState): boolean => state === 'working' || state === 'needs_user';

export function TeamDock({ state, onMessage }: { state: TeamState; onMessage(agent: string): void }) {
  const command = useCommand();
  const open = layout.use('drawer') === 'team';
  const [leaving, setLeaving] = useState<string>();
  const close = () => setLeaving(undefined);
  // Commands in the background outlive a turn, and only a stop ends them.
  const stoppable = isRunning(state) || state.agents.some((agent) => agent.jobs.length > 0);
  return (
    <SidePanel side="right" label="Team" open={open} onClose={closeOverlays}>
      <div className="flex h-12 shrink-0 items-center gap-2 border-b pr-3 pl-4 text-sm">
        <h2 className="font-medium">Team</h2>
        <span className="flex-1 text-muted">{state.agents.length}</span>
        <Button className="h-7! px-2.5!" disabled={!stoppable} onClick={() => command('stop', {})}>
          <Square className="size-3 fill-current" /> Stop team
        </Button>
      </div>
      <div className="min-h-0 flex-1 overflow-y-auto p-2">
        <ul className="space-y-1">
          {state.agents.map((agent) => (
            <AgentCard
              key={agent.name}
              state={state}
              agent={agent}
              onMessage={() => onMessage(agent.name)}
              onDismiss={() => setLeaving(agent.name)}
            />
          ))}
        </ul>
        {state.dismissed.length > 0 && (
          <p className="p-2 text-xs text-muted">Dismissed: {state.dismissed.join(', ')}</p>
        )}
      </div>
      <ul className="space-y-1.5 border-t px-4 py-3 text-xs text-muted *:flex *:items-center *:gap-2 [&_svg]:size-3.5">
        <li title={state.workspace}>
          <Folder /> <span className="truncate">{folderName(state.workspace)}</span>
        </li>
        <li title={MODES[state.permissions].meaning}>
          <Shield /> {MODES[state.permissions].label}
        </li>
        <li>
          <Gauge /> {formatTokens(state.usage)}
          {state.budget && `, ${Math.round((100 * state.spent) / state.budget)}% of the budget`}
        </li>
      </ul>
      {leaving && (
        <Dialog title={`Dismiss ${leaving}?`} onClose={close}>
          <p className="text-muted">It stops, leaves the team and cannot be messaged again.</p>
          <div className="mt-4 flex justify-end gap-2">
            <Button onClick={close}>Cancel</Button>
            <Button
              look="danger"
              onClick={() => {
                close();
                command('stop', { agent: leaving, dismiss: true });
              }}
            >
              Dismiss
            </Button>
          </div>
        </Dialog>
      )}
    </SidePanel>
  );
}
