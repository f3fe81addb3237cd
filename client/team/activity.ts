import { USER } from '../../shared/protocol/names.ts';
import { owedBy, waitsOn } from '../../shared/state/team-queries.ts';
import type { Agent, OpenCall, TeamState } from '../../shared/state/team-state.ts';
import { secondsUntil } from '../../shared/util/clock.ts';
import { headline } from '../../shared/util/text.ts';
import { describeCall } from '../calls/describe.ts';
import { isInYourCare } from '../people/you.ts';
import { unmarked } from '../ui/format.ts';
import { useNow } from './time.tsx';

export const isRunning = ({ state }: TeamState): boolean => state === 'working' || state === 'needs_user';

export const isBusy = (agent: Agent): boolean => agent.state !== 'idle' && agent.state !== 'failed';

export const runningCall = (agent: Agent): OpenCall | undefined =>
  agent.calls.find((open) => open.startedAt && !open.waitsFor);

/** The round that viewers see being written. A summary's words are never shown. */
export const writingRound = ({ round }: Agent): number | undefined => (round?.summary ? undefined : round?.number);

/** What an agent is doing, where there is more to say than its state. */
export function useActivity(state: TeamState, agent: Agent): string | undefined {
  // Renders again each second of a countdown.
  useNow(agent.retryAt !== undefined);
  if (agent.failure) return agent.failure;
  if (state.paused) return undefined;
  if (agent.state === 'queued') return 'Starts when a place is free';
  if (agent.round) return agent.round.summary ? 'Condensing its history' : 'Writing';
  if (agent.retryAt) return `Trying again in ${secondsUntil(agent.retryAt)} s`;
  if (agent.offer) return 'Its result is being checked';
  const call = runningCall(agent);
  if (!call) return agent.jobs.length > 0 ? 'Has a command in the background' : undefined;
  const { verb, subject } = describeCall(call);
  return `${verb} ${subject}`;
}

export function taskOf(state: TeamState, agent: Agent): string {
  const task = owedBy(state, agent.name, 'task').at(-1);
  return task ? unmarked(headline(task.text, 200)) : 'No open task';
}

export function waitOf(state: TeamState, agent: Agent, displayName: (name: string) => string): string | undefined {
  const names = waitsOn(state, agent).map((name) =>
    name === USER ? (isInYourCare(state) ? 'you' : 'a person') : displayName(name),
  );
  return names.length > 0 ? `Waits on ${names.length > 2 ? `${names.length}: ` : ''}${names.join(', ')}` : undefined;
}
