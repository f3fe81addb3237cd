import { CircleStop, Cpu, MessageSquare, UserMinus } from 'lucide-react';
import { use } from 'react';
import { LEADER } from '../../shared/protocol/names.ts';
import { whyNotAttend, whyNotSteer } from '../../shared/protocol/rights.ts';
import type { Agent, TeamState } from '../../shared/state/team-state.ts';
import { ConversationContext, useCommand, useMay } from '../conversation/context.ts';
import { IconButton } from '../ui/button.tsx';
import { isBusy, taskOf, useActivity, waitOf, writingRound } from './activity.ts';
import { AgentState } from './agent-state.tsx';
import { Avatar, Name } from './identity.tsx';
import { useDisplayName } from './naming.tsx';
import { useSilence } from './silence.ts';
import { ContextUse, Spend } from './spend.tsx';

interface Props {
  state: TeamState;
  agent: Agent;
  onDismiss(agent: string): void;
}

/** Its height never changes, so that a button stays under the pointer. */
export function AgentCard({ state, agent, onDismiss }: Props) {
  const displayName = useDisplayName();
  const live = use(ConversationContext);
  const command = useCommand();
  const attends = useMay(whyNotAttend);
  const steers = useMay(whyNotSteer);
  const name = displayName(agent.name);
  const silence = useSilence(writingRound(agent));
  const activity = useActivity(state, agent);
  const doing =
    [silence ?? activity, waitOf(state, agent, displayName)].filter(Boolean).join(' · ') || taskOf(state, agent);
  const inspect = () => live.change({ inspected: { agent: agent.name } });
  return (
    <div className="group/agent relative flex gap-2 rounded-lg p-2 text-sm hover:bg-wash/70">
      <Avatar name={agent.name} />
      <div className="min-w-0 flex-1">
        <div className="flex h-6 items-center justify-between gap-2">
          <button
            type="button"
            aria-label={`Inspect ${name}`}
            title={`${name}: ${doing}`}
            onClick={inspect}
            className="flex min-w-0 items-center rounded after:absolute after:inset-0"
          >
            <Name name={agent.name} />
          </button>
          <AgentState state={state} agent={agent} />
        </div>
        <p className="flex items-center justify-between gap-2 text-xs text-muted">
          <span className="truncate text-ink/80">{doing}</span>
          {agent.context && <ContextUse context={agent.context} />}
        </p>
        <Spend usage={agent.usage} className="mt-0.5 block text-xs text-muted" />
        {attends && (
          <div className="flex [&_svg]:size-3.5 pointer-coarse:relative pointer-coarse:-mb-1 pointer-coarse:-ml-2 pointer-coarse:w-fit not-pointer-coarse:absolute not-pointer-coarse:top-1 not-pointer-coarse:right-1 not-pointer-coarse:rounded-lg not-pointer-coarse:border not-pointer-coarse:bg-raised not-pointer-coarse:opacity-0 not-pointer-coarse:shadow-xs not-pointer-coarse:group-hover/agent:opacity-100 not-pointer-coarse:has-focus-visible:opacity-100">
            {steers && (
              <>
                <IconButton icon={MessageSquare} label={`Message ${name}`} onClick={() => live.writeTo(agent.name)} />
                <IconButton icon={Cpu} label={`Switch the model of ${name}`} onClick={inspect} />
              </>
            )}
            <IconButton
              icon={CircleStop}
              label={`Stop ${name}`}
              disabled={!isBusy(agent)}
              onClick={() => command('stop', { agent: agent.name })}
            />
            {agent.name !== LEADER && (
              <IconButton icon={UserMinus} label={`Dismiss ${name}`} onClick={() => onDismiss(agent.name)} />
            )}
          </div>
        )}
      </div>
    </div>
  );
}
