// An agent reports its tokens when a prompt ends, which may be hours on. Limits need a figure for every round.
import type { Usage as Reported } from '@agentclientprotocol/sdk/unstable';
import type { Usage } from '../../../shared/protocol/records.ts';

/** Counts the size of the agent's context for each round, and for a prompt's last round what then remains of its report. */
export class Meter {
  private unreportedCost = 0;
  /** The size of its latest request, if no round has counted that. */
  private used = 0;
  private counted = 0;

  /** `cost` is the agent's running total in dollars, if it keeps one. */
  constructor(public cost?: number) {}

  /** From a `usage_update`. A total that has fallen has begun again. */
  update(used: number, cost: number | undefined): void {
    this.used = used;
    if (cost === undefined) return;
    this.unreportedCost += cost >= (this.cost ?? 0) ? cost - (this.cost ?? 0) : cost;
    this.cost = cost;
  }

  beginPrompt(): void {
    this.counted = 0;
  }

  /** For a round that ends in calls. */
  takeRound(): Usage {
    const input = this.used;
    this.counted += input;
    return { input, cached: 0, output: 0, estimated: false, usd: this.takeCost() ?? 0 };
  }

  /** For the round that ends a prompt. Nothing, if the agent reports nothing. */
  takeLast(reported: Reported | null | undefined): Usage | undefined {
    const { used, counted } = this;
    const usd = this.takeCost();
    if (!reported?.totalTokens)
      return used > 0 ? { input: used, cached: 0, output: 0, estimated: true, usd } : undefined;
    const { totalTokens, inputTokens, outputTokens } = reported;
    const [cached, written] = [reported.cachedReadTokens ?? 0, reported.cachedWriteTokens ?? 0];
    // Only some agents include the cache in `inputTokens`, and only some include thought in `outputTokens`.
    const whole = Math.max(Math.min(inputTokens + cached + written, totalTokens - outputTokens), 0);
    // Less than was counted means that the report is of its last request alone.
    const input = whole > counted ? whole - counted : whole;
    return { input, cached: Math.min(cached, input), output: totalTokens - whole, estimated: false, usd };
  }

  private takeCost(): number | undefined {
    const usd = this.cost === undefined ? undefined : this.unreportedCost;
    [this.used, this.unreportedCost] = [0, 0];
    return usd;
  }
}
