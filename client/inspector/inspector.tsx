import { CircleStop, MessageSquare } from 'lucide-react';
import { use, useMemo, useState } from 'react';
import { whyNotSteer } from '../../shared/protocol/rights.ts';
import { findAgent, owedBy } from '../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../shared/state/team-state.ts';
import { ConversationContext, useCommand, useMay } from '../conversation/context.ts';
import { Feed } from '../feed/feed.tsx';
import { isInYourCare, you } from '../people/you.ts';
import { isBusy, waitOf } from '../team/activity.ts';
import { AgentState } from '../team/agent-state.tsx';
import { Avatar, Name } from '../team/identity.tsx';
import { useDisplayName } from '../team/naming.tsx';
import { ContextUse, Spend } from '../team/spend.tsx';
import { Button } from '../ui/button.tsx';
import { Tag } from '../ui/marks.tsx';
import { Sheet } from '../ui/sheet.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { ContextView } from './context-view.tsx';
import { ModelSwitch } from './model-switch.tsx';

/** One agent: its own transcript, and what its model was sent, last or in the round that began at `seq`. */
export default function Inspector({ state, agent: name, seq }: { state: TeamState; agent: string; seq?: number }) {
  const displayName = useDisplayName();
  const live = use(ConversationContext);
  const [view, setView] = useState(seq ? 'context' : 'transcript');
  const filter = useMemo(() => ({ agent: name }), [name]);
  const agent = findAgent(state, name);
  // A dismissed agent is known only as of a time when it was there.
  const lastRound = () => live.transcript.rows.findLast((row) => row.type === 'round' && row.agent === name)?.seq;
  const heading = (
    <>
      <Avatar name={name} />
      <h2 className="flex min-w-0">
        <Name name={name} />
      </h2>
      <span className="max-sm:hidden">{agent ? <AgentState state={state} agent={agent} /> : <Tag>Dismissed</Tag>}</span>
      <span className="flex-1" />
      <Tabs
        label="View"
        value={view}
        onChange={setView}
        tabs={[
          ['transcript', 'Transcript'],
          ['context', 'Context'],
        ]}
      />
    </>
  );
  return (
    <Sheet label={displayName(name)} heading={heading} onClose={() => live.change({ inspected: undefined })}>
      {agent && <Facts state={state} agent={agent} />}
      {view === 'transcript' ? (
        <Feed filter={filter} label="Transcript" />
      ) : (
        <ContextView agent={name} seq={seq ?? (agent ? undefined : lastRound())} />
      )}
      {agent && isInYourCare(state) && <Steering agent={agent} />}
    </Sheet>
  );
}

function Facts({ state, agent }: { state: TeamState; agent: Agent }) {
  const displayName = useDisplayName();
  const task = owedBy(state, agent.name, 'task').find(({ read }) => read);
  const wait = waitOf(state, agent, displayName);
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1 border-b px-4 py-1.5 text-xs text-muted sm:px-6">
      {whyNotSteer(you(), state) ? (
        <span className="py-1.5 empty:hidden">{agent.model ?? agent.context?.model}</span>
      ) : (
        <ModelSwitch agent={agent} />
      )}
      <Spend usage={agent.usage} />
      {agent.context && <ContextUse context={agent.context} />}
      {task?.usage && (
        <span className="flex min-w-0 items-center gap-1.5">
          <Tag tone="accent">Task {task.task}</Tag> <Spend usage={task.usage} />
        </span>
      )}
      {agent.checkout && <Tag>Own checkout</Tag>}
      {wait && <span className="truncate">{wait}</span>}
    </div>
  );
}

/** The sheet covers the composer and the dock, just where the user sees an agent go wrong. */
function Steering({ agent }: { agent: Agent }) {
  const live = use(ConversationContext);
  const command = useCommand();
  const steers = useMay(whyNotSteer);
  return (
    <footer className="mt-auto flex shrink-0 justify-end gap-2 border-t px-4 py-2 sm:px-6">
      <Button disabled={!isBusy(agent)} onClick={() => command('stop', { agent: agent.name })}>
        <CircleStop /> Stop
      </Button>
      {steers && (
        <Button look="primary" onClick={() => live.writeTo(agent.name)}>
          <MessageSquare /> Message
        </Button>
      )}
    </footer>
  );
}
