import { CACHE_LIFETIME_MS } from '../../../shared/protocol/limits.ts';
import { findAgent, isOnTheClock, owedTo } from '../../../shared/state/team-queries.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import type { CachedRequest, Team } from '../team.ts';
import { isWithinBudget } from './budget.ts';
import { priced } from './streams.ts';

const REFRESH_AFTER_MS = CACHE_LIFETIME_MS - 30_000;
/** A read costs a tenth and a write a quarter more than plain input, so these together cost less than one expiry. */
const MAX_REFRESHES = 10;

/** An agent that awaits its tasks is sure to go on, so its latest request is kept in the provider's cache meanwhile. */
export function keepCaches(team: Team): void {
  for (const [name, cached] of team.cachedRequests) {
    const agent = findAgent(team.state, name);
    if (!agent || !isOfUse(agent, cached)) team.cachedRequests.delete(name);
    else if (awaitsTasks(team, agent) && team.isDue(cached.at + REFRESH_AFTER_MS)) refresh(team, agent, cached);
  }
}

/** A later round or a rewind changes `lastRound`. */
const isOfUse = ({ state, lastRound }: Agent, { round, at, refreshes }: CachedRequest): boolean =>
  (state === 'working' || state === 'waiting') &&
  lastRound === round &&
  refreshes < MAX_REFRESHES &&
  Date.now() < at + CACHE_LIFETIME_MS;

/** Not while the team is paused or waits for a person, who may be away for hours. */
const awaitsTasks = ({ state }: Team, agent: Agent): boolean =>
  agent.state === 'waiting' &&
  owedTo(state, agent.name).some(({ kind }) => kind === 'task') &&
  isOnTheClock(state, agent);

function refresh(team: Team, agent: Agent, cached: CachedRequest): void {
  const { model, refreshes } = cached;
  team.cachedRequests.delete(agent.name);
  if (team.modelOf(agent).name !== model.name || !isWithinBudget(team, model, [])) return;
  const next = { ...cached, at: Date.now(), refreshes: refreshes + 1 };
  const abort = new AbortController();
  team.refreshes.add(abort);
  void cached.refresh(abort.signal).then((usage) => {
    team.refreshes.delete(abort);
    team.decide(() => {
      if (!usage) return;
      team.record({ type: 'cache.refreshed', agent: agent.name, usage: priced(usage, model) });
      // One that missed, or that was answered, cost more than it was meant to.
      const wasCheap = usage.cached > usage.input / 2 && usage.output === 0;
      if (wasCheap && !team.cachedRequests.has(agent.name)) team.cachedRequests.set(agent.name, next);
    });
  });
}
