import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { isOwner } from '../../../shared/protocol/rights.ts';

/** Shares the server's sockets among people, so that no token can lock another out. */
export class SocketShares {
  private readonly held = new Map<string, number>();
  private total = 0;

  /** Counts one more socket for `by`, until `closed` aborts. Refuses one that is past their share. */
  take(by: Person, closed: AbortSignal): void {
    if (closed.aborted) return;
    const { sockets, socketsAssured } = INPUT_LIMITS;
    const held = this.held.get(by.name) ?? 0;
    const free = sockets - this.total;
    if (held >= socketsAssured) {
      if (free <= 0) throw new Refusal('rate_limited', `Muster is at its limit of ${sockets} sockets.`);
      // A viewer or an operator must leave as many sockets free as they hold.
      if (held >= free && !isOwner(by))
        throw new Refusal(
          'rate_limited',
          `This token has ${held} sockets open, which is its share of the ${sockets}. Close some of them first.`,
        );
    }
    this.count(by, 1);
    closed.addEventListener('abort', () => this.count(by, -1));
  }

  private count({ name }: Person, change: 1 | -1): void {
    const held = (this.held.get(name) ?? 0) + change;
    if (held > 0) this.held.set(name, held);
    else this.held.delete(name);
    this.total += change;
  }
}
