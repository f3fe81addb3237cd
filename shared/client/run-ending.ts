import type { TeamEvent } from '../protocol/events.ts';
import { LEADER, SYSTEM, USER } from '../protocol/names.ts';
import { wordsOf } from '../state/call-subject.ts';
import type { TeamState } from '../state/team-state.ts';

export interface Ending {
  answer?: string;
  fault?: string;
}

/** What the leader said, if the event holds that. */
export const answerIn = (event: TeamEvent): string | undefined =>
  event.type === 'round.finished' && event.agent === LEADER && !event.discarded && wordsOf(event).trim()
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

/** Follows a run's messages and events, and says when the work that all of those messages asked for has ended. */
export class RunTracker {
  /** Events not yet examined. A message's events can come before the reply that names it. */
  private readonly events: TeamEvent[] = [];
  private awaitedReplies = 0;
  /** Messages that were accepted, and whose events are still to come. */
  private readonly unseen = new Set<string>();
  private detect?: ReturnType<typeof endingDetector>;
  private found?: Ending;

  constructor(private readonly state: TeamState) {}

  get hasBegun(): boolean {
    return this.detect !== undefined;
  }

  hear(event: TeamEvent): void {
    this.events.push(event);
  }

  /** Takes the reply to a `send`. */
  async follow(reply: Promise<{ message: string }>): Promise<void> {
    this.awaitedReplies++;
    try {
      const { message } = await reply;
      this.unseen.add(message);
      this.detect ??= endingDetector(message, this.state);
    } finally {
      this.awaitedReplies--;
    }
  }

  ending(): Ending | undefined {
    if (!this.detect || this.awaitedReplies > 0) return undefined;
    for (const event of this.events.splice(0)) {
      // A message that arrives just as the team comes to rest sets it to work again.
      if (event.type === 'message.queued' && this.unseen.delete(event.message) && event.to !== SYSTEM)
        this.found = undefined;
      const ending = this.detect(event);
      this.found ??= ending;
    }
    return this.unseen.size > 0 ? undefined : this.found;
  }
}
