import type { Agent } from '../../../shared/state/team-state.ts';
import type { Team } from '../team.ts';

const RAISE = 'Resume with a higher budget to go on.';
const tokens = (count: number): string => count.toLocaleString('en-US');
const dollars = (amount: number): string =>
  `$${amount.toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 4 })}`;

/** Whether the agent may call its model now. At the limit, the conversation pauses. */
export function isWithinBudget(team: Team, agent: Agent): boolean {
  const { budget, budgetUsd, spent, spentUnattended, usage, agents } = team.state;
  const inputOf = (other: Agent): number => team.historyOf(other).tokens;

  function check(used: number, limit: number, costOf: (other: Agent) => number, reason: () => string): boolean {
    if (used >= limit) team.pause(reason());
    // If the calls in flight may use up the rest, this one waits to see.
    return agents.reduce((sum, other) => sum + (other.round ? costOf(other) : 0), used) < limit;
  }
  const checkTokens = (used: number, limit: number, advice: string): boolean =>
    check(
      used,
      limit,
      inputOf,
      () => `The team has used ${tokens(used)} tokens of its budget of ${tokens(limit)}. ${advice}`,
    );

  if (budget !== undefined && !checkTokens(spent, budget, RAISE)) return false;
  if (budgetUsd === undefined)
    return (
      budget !== undefined ||
      checkTokens(spentUnattended, team.world.limits().unattendedTokens, 'Resume to allow as much again.')
    );

  const priceOf = (other: Agent): number | undefined =>
    team.modelOf(other).price({ input: inputOf(other), cached: 0, output: 0, estimated: true });
  if (priceOf(agent) === undefined) {
    const reason = `The budget is in dollars, but the prices of ${team.modelOf(agent).name} are not known. Set them in the model library, then resume.`;
    team.record({ type: 'conversation.state', state: 'paused', reason, unpriced: true });
    return false;
  }
  const used = usage.usd ?? 0;
  return check(
    used,
    budgetUsd,
    (other) => priceOf(other) ?? 0,
    () => `The team has used ${dollars(used)} of its budget of ${dollars(budgetUsd)}. ${RAISE}`,
  );
}
