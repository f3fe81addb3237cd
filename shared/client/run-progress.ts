import type { TeamEvent } from '../protocol/events.ts';
import { SYSTEM } from '../protocol/names.ts';
import type { TeamState } from '../state/team-state.ts';
import { type Ending, endingDetector } from './run-ending.ts';

/** Follows a run's messages and events, and says when the work that all of those messages asked for has ended. */
export class Progress {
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
