import type { Agent } from '../../../shared/state/team-state.ts';
import type { Model } from '../ports.ts';
import type { Team } from '../team.ts';

const RAISE = 'Resume with a higher budget to go on.';
const tokens = (count: number): string => count.toLocaleString('en-US');
const dollars = (amount: number): string =>
  `$${amount.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 4 })}`;
const priceOf = (model: Model, input: number): number | undefined =>
  model.price({ input, cached: 0, output: 0, estimated: true });

/**
 * Whether `model` may be called now. At the limit, the conversation pauses. If the rounds of the agents `inFlight` may use
 * up the rest, the call waits to see.
 */
export function isWithinBudget(team: Team, model: Model, inFlight: readonly Agent[]): boolean {
  const { budget, budgetUsd, spent, spentUnattended, usage } = team.state;
  const inputOf = (agent: Agent): number => team.historyOf(agent).tokens;

  function hasRoom(used: number, limit: number, costOf: (agent: Agent) => number, reason: () => string): boolean {
    if (used >= limit) team.pause(reason());
    return inFlight.reduce((sum, agent) => sum + costOf(agent), used) < limit;
  }
  function hasTokens(used: number, limit: number, advice: string): boolean {
    const reason = (): string =>
      `The team has used ${tokens(used)} tokens of its budget of ${tokens(limit)}. ${advice}`;
    return hasRoom(used, limit, inputOf, reason);
  }

  if (budget === undefined && budgetUsd === undefined)
    return hasTokens(spentUnattended, team.world.limits().unattendedTokens, 'Resume to allow as much again.');
  if (budget !== undefined && !hasTokens(spent, budget, RAISE)) return false;
  if (budgetUsd === undefined) return true;

  if (priceOf(model, 1) === undefined) {
    const reason = `The budget is in dollars, but the prices of ${model.name} are not known. Set them in the model library, then resume.`;
    team.record({ type: 'conversation.state', state: 'paused', reason, unpriced: true });
    return false;
  }
  const used = usage.usd ?? 0;
  const reason = (): string => `The team has used ${dollars(used)} of its budget of ${dollars(budgetUsd)}. ${RAISE}`;
  return hasRoom(used, budgetUsd, (agent) => priceOf(team.modelOf(agent), inputOf(agent)) ?? 0, reason);
}
