import { USER } from '../../shared/protocol/names.ts';
import type { AgentStatus } from '../../shared/protocol/records.ts';
import { waitsOn } from '../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../shared/state/team-state.ts';
import { isInYourCare } from '../people/you.ts';
import { isBusy } from './activity.ts';
import { Elapsed } from './time.tsx';

const STATES: Record<AgentStatus | 'paused' | 'needs_user', [label: string, colour?: string]> = {
  working: ['Working', 'text-good'],
  waiting: ['Waiting'],
  failed: ['Failed', 'text-bad'],
  needs_user: ['Needs you', 'text-warn'],
  queued: ['Queued'],
  idle: ['Idle'],
  paused: ['Paused'],
  dismissed: ['Dismissed'],
};

/** An agent's state, and for how long a busy one has been in it. */
export function AgentState({ state, agent }: { state: TeamState; agent: Agent }) {
  const needsUser = isInYourCare(state) && isBusy(agent) && !agent.round && waitsOn(state, agent).includes(USER);
  const [label, colour] = STATES[isBusy(agent) && state.paused ? 'paused' : needsUser ? 'needs_user' : agent.state];
  return (
    <span className="flex shrink-0 items-center gap-1.5 text-xs text-muted">
      <span className={colour}>{label}</span>
      {isBusy(agent) && !state.paused && <Elapsed since={agent.since} />}
    </span>
  );
}
