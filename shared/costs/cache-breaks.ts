import type { Costs } from '../api/costs.ts';
import type { Entry, EventOf } from '../protocol/events.ts';
import { CACHE_LIFETIME_MS } from '../protocol/limits.ts';
import type { Usage } from '../protocol/records.ts';
import type { CacheBreak } from './causes.ts';

/** Providers cache in blocks, and no short prompt, so a small shortfall is not a break. */
const SLACK = { tokens: 1024, share: 0.1 };

type Break = Costs['breaks'][number];

/** One agent's requests. */
interface Trail {
  /** The latest whose usage the provider reported. */
  previous?: { at: number; model: string; usage: Usage };
  current?: { seq: number; at: number; event: EventOf<'round.started'> };
  tools?: string;
  /** The first thing since `previous` that changed what the agent is sent. */
  change?: CacheBreak;
}

/** Finds the rounds that read less from the cache than the round before had left there, and says why. */
export class CacheBreaks {
  private readonly trails = new Map<string, Trail>();
  private readonly found: (Omit<Break, 'rounds'> & { model: string })[] = [];
  /** The models that have read from a cache, and those that say what they write to one. */
  private readonly readers = new Set<string>();
  private readonly writers = new Set<string>();

  apply({ seq, at, event }: Entry): void {
    if (event.type === 'conversation.rewound' || event.type === 'conversation.copied')
      for (const trail of this.trails.values()) trail.change ??= 'rewind';
    if (event.type === 'agent.spawned') this.trails.set(event.agent, {});
    const trail = 'agent' in event ? this.trails.get(event.agent) : undefined;
    if (!trail) return;

    switch (event.type) {
      case 'agent.configured':
        trail.change ??= 'role';
        return;
      case 'agent.switched':
        trail.change ??= 'model';
        return;
      case 'context.summarised':
      case 'context.compacted':
        trail.change ??= 'compaction';
        return;
      case 'cache.refreshed':
        if (trail.previous) trail.previous.at = at;
        return;
      case 'round.started': {
        const tools = event.tools?.join() ?? trail.tools;
        if (trail.previous?.model !== event.model) trail.change ??= 'model';
        if (trail.tools && tools !== trail.tools) trail.change ??= 'tools';
        if (event.clears) trail.change ??= 'clearing';
        trail.tools = tools;
        // An outside agent reports the sum of many requests, which says nothing of any one prefix.
        trail.current = event.outside ? undefined : { seq, at, event };
        return;
      }
      case 'round.finished':
        if (!event.usage.estimated && event.usage.input > 0) this.compare(trail, event.usage);
    }
  }

  /** By cause and agent. A model that has shown no cache has none to break. */
  list(): Break[] {
    const groups = new Map<string, Break>();
    for (const { cause, agent, tokens, seq, model } of this.found) {
      if (!this.readers.has(model) && !this.writers.has(model)) continue;
      const key = `${cause} ${agent}`;
      const sum = groups.get(key) ?? { rounds: 0, tokens: 0 };
      groups.set(key, { cause, agent, rounds: sum.rounds + 1, tokens: sum.tokens + tokens, seq });
    }
    return [...groups.values()].sort((a, b) => b.tokens - a.tokens);
  }

  private compare(trail: Trail, usage: Usage): void {
    const { previous, current, change } = trail;
    if (!current) return;
    const { agent, model, summary } = current.event;
    if (usage.cached > 0) this.readers.add(model);
    if (usage.written) this.writers.add(model);
    trail.previous = { at: current.at, model, usage };
    trail.change = undefined;
    if (!previous) return;

    const { input, cached, written = 0 } = previous.usage;
    const reusable = Math.min(this.writers.has(previous.model) ? cached + written : input, usage.input);
    const tokens = reusable - usage.cached;
    if (tokens <= Math.max(SLACK.tokens, reusable * SLACK.share)) return;
    const hasExpired = current.at - previous.at > CACHE_LIFETIME_MS;
    const unannounced = summary ? 'compaction' : 'provider';
    const cause = change ?? (hasExpired ? 'pause' : unannounced);
    this.found.push({ cause, agent, tokens, seq: current.seq, model: previous.model });
  }
}
