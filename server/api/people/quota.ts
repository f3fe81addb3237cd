import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import type { Person } from '../../../shared/protocol/people.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { isOwner } from '../../../shared/protocol/rights.ts';

/** How much of the server's time and memory a client may use. */
export class Quota {
  private commands: number = INPUT_LIMITS.commandBurst;
  private since = performance.now();
  private readonly waiting: (() => void)[] = [];

  /** `turns` is how many requests may be in progress at once. */
  constructor(private turns: number) {}

  /** Refuses a command that comes too fast. */
  countCommand(): void {
    const { commandBurst, commandsPerSecond } = INPUT_LIMITS;
    const now = performance.now();
    this.commands = Math.min(this.commands + ((now - this.since) / 1000) * commandsPerSecond, commandBurst);
    this.since = now;
    if (this.commands < 1) throw new Refusal('rate_limited', `You may send ${commandsPerSecond} commands a second.`);
    this.commands--;
  }

  /** Waits until there is room for one more request, and gives the function that ends its turn. */
  async takeTurn(): Promise<() => void> {
    const { requestsWaiting } = INPUT_LIMITS;
    if (this.turns > 0) this.turns--;
    else if (this.waiting.length < requestsWaiting) await new Promise<void>((begin) => this.waiting.push(begin));
    else throw new Refusal('rate_limited', `This token has ${requestsWaiting} requests waiting. Let those end first.`);
    return () => {
      const next = this.waiting.shift();
      if (next) next();
      else this.turns++;
    };
  }
}

export type QuotaOf = (by: Person) => Quota;

/** A viewer or an operator has one quota, however many connections they open. Each of an owner's has its own. */
export function createQuotas(): QuotaOf {
  const quotas = new Map<string, Quota>();
  return (by) => {
    if (isOwner(by)) return new Quota(Infinity);
    const quota = quotas.get(by.name) ?? new Quota(INPUT_LIMITS.requestsAtOnce);
    quotas.set(by.name, quota);
    return quota;
  };
}

/** Shares the server's sockets among people, so that no token can lock another out. */
export class SocketShares {
  /** Whose each open socket is, by the signal of its closing. */
  private readonly open = new Map<AbortSignal, string>();

  /** Counts one more socket for `by`, until `closed` aborts. Refuses one that is past their share. */
  take(by: Person, closed: AbortSignal): void {
    if (closed.aborted) return;
    const { sockets, socketsAssured } = INPUT_LIMITS;
    const held = [...this.open.values()].filter((name) => name === by.name).length;
    const free = sockets - this.open.size;
    if (held >= socketsAssured) {
      if (free <= 0) throw new Refusal('rate_limited', `Muster is at its limit of ${sockets} sockets.`);
      // A viewer or an operator must leave as many sockets free as they hold.
      if (held >= free && !isOwner(by))
        throw new Refusal(
          'rate_limited',
          `This token has ${held} sockets open, which is its share of the ${sockets}. Close some of them first.`,
        );
    }
    this.open.set(closed, by.name);
    closed.addEventListener('abort', () => this.open.delete(closed));
  }
}
