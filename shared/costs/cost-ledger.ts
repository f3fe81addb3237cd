import type { Costs } from '../api/costs.ts';
import type { Entry } from '../protocol/events.ts';
import type { Usage } from '../protocol/records.ts';
import { applyEvent, emptyState } from '../state/apply-event.ts';
import { currentTask } from '../state/team-queries.ts';
import { addUsage, noUsage } from '../state/usage.ts';
import { headline } from '../util/text.ts';
import { CacheBreaks } from './cache-breaks.ts';

type Account = Costs['agents'][number];

/** In tokens where there are no prices. */
const dearestFirst = ({ usage: a }: { usage: Usage }, { usage: b }: { usage: Usage }): number =>
  (b.usd ?? 0) - (a.usd ?? 0) || b.input + b.output - a.input - a.output;

/** Where a conversation's money went, as a projection of all its events. A rewind gives none of it back. */
export class CostLedger {
  private readonly state = emptyState();
  private readonly accounts = new Map<string, Account>();
  private readonly breaks = new CacheBreaks();
  private refreshes = { count: 0, usage: noUsage() };
  private withheld?: Usage;

  get seq(): number {
    return this.state.seq;
  }

  apply(entry: Entry): void {
    const { event } = entry;
    if (event.type === 'round.finished') this.charge(event.agent, event.usage, 1);
    if (event.type === 'review.finished' && event.usage) this.charge(event.agent, event.usage, 0);
    if (event.type === 'event.withheld' && event.usage)
      this.withheld = addUsage(this.withheld ?? noUsage(), event.usage);
    if (event.type === 'cache.refreshed') {
      this.charge(event.agent, event.usage, 0);
      this.refreshes = { count: this.refreshes.count + 1, usage: addUsage(this.refreshes.usage, event.usage) };
    }
    this.breaks.apply(entry);
    applyEvent(this.state, entry);
  }

  report(): Costs {
    const { withheld, refreshes } = this;
    const agents = structuredClone([...this.accounts.values()]).sort(dearestFirst);
    for (const { tasks } of agents) tasks.sort(dearestFirst);
    const usage = agents.reduce((sum, account) => addUsage(sum, account.usage), withheld ?? noUsage());
    return { usage, agents, withheld, breaks: this.breaks.list(), refreshes };
  }

  private charge(agent: string, usage: Usage, rounds: number): void {
    const account = this.accounts.get(agent) ?? { agent, rounds: 0, usage: noUsage(), tasks: [] };
    this.accounts.set(agent, account);
    for (const line of [account, this.taskOf(account)]) {
      if (!line) continue;
      line.rounds += rounds;
      line.usage = addUsage(line.usage, usage);
    }
  }

  /** The line of the task that the agent is working on. */
  private taskOf({ agent, tasks }: Account): Account['tasks'][number] | undefined {
    const { task, text = '' } = currentTask(this.state, agent) ?? {};
    if (!task) return undefined;
    const known = tasks.findLast((line) => line.task === task);
    if (!known) tasks.push({ task, title: headline(text, 120), rounds: 0, usage: noUsage() });
    return known ?? tasks.at(-1);
  }
}
