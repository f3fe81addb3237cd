import { CircleStop, MessageSquare, UserMinus } from 'lucide-react';
import { LEADER, USER } from '../../shared/names.ts';
import type { AgentStatus } from '../../shared/records.ts';
import { waitsOn } from '../../shared/team-queries.ts';
import type { Agent, TeamState } from '../../shared/team-state.ts';
import { useCommand } from '../conversation/context.ts';
import { IconButton } from '../ui/button.tsx';
import { formatTokens } from '../ui/format.ts';
import { activityOf, taskOf, waitOf } from './activity.ts';
import { Avatar, displayName, Name } from './identity.tsx';

const STATES: Record<AgentStatus | 'paused' | 'needs_user', [label: string, colour: string]> = {
  working: ['Working', 'text-good'],
  waiting: ['Waiting', ''],
  failed: ['Failed', 'text-bad'],
  needs_user: ['Needs you', 'text-warn'],
  queued: ['Queued', ''],
  idle: ['Idle', ''],
  paused: ['Paused', ''],
  dismissed: ['Dismissed', ''],
};

interface Props {
  state: TeamState;
  agent: Agent;
  onMessage(): void;
  onDismiss(): void;
}

export function AgentCard({ state, agent, onMessage, onDismiss }: Props) {
  const command = useCommand();
  const name = displayName(agent.name);
  const busy = agent.state !== 'idle' && agent.state !== 'failed';
  const needsUser = agent.state === 'waiting' && waitsOn(state, agent).includes(USER);
  const [label, colour] = STATES[busy && state.paused ? 'paused' : needsUser ? 'needs_user' : agent.state];
  const doing = [activityOf(state, agent), waitOf(state, agent)].filter(Boolean).join(' · ');
  return (
    <li aria-label={name} className="flex gap-2.5 rounded-lg p-2 text-sm hover:bg-wash/60">
      <Avatar name={agent.name} />
      <div className="min-w-0 flex-1">
        <div className="flex h-6 items-center justify-between gap-2">
          <Name name={agent.name} />
          <span className={`flex shrink-0 items-center gap-1.5 text-xs ${colour || 'text-muted'}`}>
            <span className="size-1.5 rounded-full bg-current" /> {label}
          </span>
        </div>
        <p title={doing} className="line-clamp-2 min-h-4 text-xs text-muted">
          {doing || taskOf(state, agent)}
        </p>
        <div className="-mr-1.5 -mb-1.5 flex items-center [&_svg]:size-3.5">
          <span className="flex-1 text-xs text-muted tabular-nums">{formatTokens(agent.usage)}</span>
          {agent.name !== LEADER && <IconButton icon={UserMinus} label={`Dismiss ${name}`} onClick={onDismiss} />}
          <IconButton
            icon={CircleStop}
            label={`Stop ${name}`}
            disabled={!busy}
            onClick={() => command('stop', { agent: agent.name })}
          />
          <IconButton icon={MessageSquare} label={`Message ${name}`} onClick={onMessage} />
        </div>
      </div>
    </li>
  );
}
