import { use, useState } from 'react';
import { childrenOf, findAgent } from '../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../shared/state/team-state.ts';
import { ConversationContext } from '../conversation/context.ts';
import { connection } from '../session/session.ts';
import { Fold } from '../ui/fold.tsx';
import { Confirm } from '../ui/form-dialog.tsx';
import { AgentCard } from './agent-card.tsx';
import { Name } from './identity.tsx';
import { useDisplayName } from './naming.tsx';

/** Each agent under the one that started it. */
export function AgentTree({ state }: { state: TeamState }) {
  const displayName = useDisplayName();
  const live = use(ConversationContext);
  const [leaving, setLeaving] = useState<string>();

  const branch = (agent: Agent) => (
    <li key={agent.name} aria-label={displayName(agent.name)}>
      <AgentCard state={state} agent={agent} onDismiss={setLeaving} />
      <ul className="ml-2 border-l pl-0.5 empty:hidden">{childrenOf(state, agent).map(branch)}</ul>
    </li>
  );
  return (
    <>
      <ul>{state.agents.filter(({ parent }) => !parent || !findAgent(state, parent)).map(branch)}</ul>
      {state.dismissed.length > 0 && (
        <div className="p-2">
          <Fold title={`${state.dismissed.length} dismissed`}>
            {state.dismissed.map((agent) => (
              <button
                key={agent}
                type="button"
                className="flex max-w-full rounded py-0.5 text-sm"
                onClick={() => live.change({ inspected: { agent } })}
              >
                <Name name={agent} />
              </button>
            ))}
          </Fold>
        </div>
      )}
      {leaving && (
        <Confirm
          title={`Dismiss ${leaving}?`}
          verb="Dismiss"
          onClose={() => setLeaving(undefined)}
          onConfirm={() => connection.request('stop', { conversation: live.id, agent: leaving, dismiss: true })}
        >
          <p>It stops, leaves the team and cannot be messaged again.</p>
        </Confirm>
      )}
    </>
  );
}
