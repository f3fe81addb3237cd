import type { TeamEvent } from '../protocol/events.ts';
import { LEADER, SYSTEM, USER } from '../protocol/names.ts';
import type { TeamState } from '../state/team-state.ts';

export interface Ending {
  answer?: string;
  fault?: string;
}

/** What the leader said, if the event holds that. */
export const answerIn = (event: TeamEvent): string | undefined =>
  event.type === 'round.finished' && event.agent === LEADER && !event.discarded && event.text.trim()
    ? event.text
    : undefined;

/**
 * Returns a function that takes events in order, and gives an `Ending` once the work that `message` asked for is over.
 * Without a `message`, the work counts as already begun.
 */
export function endingDetector(
  message: string | undefined,
  state: TeamState,
): (event: TeamEvent) => Ending | undefined {
  let stage: 'unsent' | 'sent' | 'blocked' = message ? 'unsent' : 'sent';
  let answer = '';
  let fault: string | undefined;
  return (event) => {
    if (event.type === 'message.queued' && event.message === message) {
      stage = 'sent';
      // A slash command that starts nothing leaves the team as it was.
      if (event.to === SYSTEM && (state.state === 'idle' || state.state === 'paused')) return { answer };
    }
    if (stage === 'unsent') return undefined;
    if (event.type === 'message.withdrawn' && event.message === message) stage = 'blocked';
    if (event.type === 'message.queued' && event.to === USER && stage === 'blocked') return { fault: event.text };
    answer = answerIn(event) ?? answer;
    if (event.type === 'workflow.state' && event.status === 'failed')
      fault = `The workflow ${state.workflow?.definition.name} failed.`;
    if (event.type === 'goal.state' && event.status === 'blocked') fault = 'The goal is blocked.';
    if (event.type === 'workflow.started' || (event.type === 'goal.state' && event.status === 'active'))
      fault = undefined;
    if (event.type !== 'conversation.state') return undefined;
    if (event.state === 'paused') return { fault: `The conversation paused. ${event.reason}` };
    return event.state === 'idle' ? { answer, fault } : undefined;
  };
}
