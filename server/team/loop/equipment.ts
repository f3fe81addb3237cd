import type { Agent } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { scopeOf } from '../calls/scope.ts';
import type { Equipment } from '../ports.ts';
import type { Team } from '../team.ts';
import { followRoleChanges } from './members.ts';
import { fail } from './stop.ts';

/** Does something slow for an agent between its rounds, and decides on the outcome unless the agent was stopped meanwhile. */
export function runAgentJob<Result>(
  team: Team,
  agent: Agent,
  job: (signal: AbortSignal) => Promise<Result>,
  then: (result: Result) => void,
): void {
  const abort = new AbortController();
  team.agentJobs.set(agent.name, abort);
  const conclude = (conclusion: () => void): void => {
    team.agentJobs.delete(agent.name);
    team.decide(() => {
      if (!abort.signal.aborted) conclusion();
    });
  };
  job(abort.signal).then(
    (result) => conclude(() => then(result)),
    (error: unknown) => conclude(() => fail(team, agent, messageOf(error))),
  );
}

/** What the agent has for this turn, or nothing while that is being fetched. */
export function equipmentOf(team: Team, agent: Agent): Equipment | undefined {
  const held = team.equipment.get(agent.name);
  if (!held && !agent.inTurn && !agent.offer && !agent.reviews) followRoleChanges(team, agent);
  const scope = { ...scopeOf(team, agent), model: team.modelOf(agent).name };
  // Within a turn, only these change what it is given.
  const key = `${scope.role} ${scope.permissions} ${scope.skills} ${scope.model} ${scope.privateTo}`;
  if (held?.key === key) return held;
  runAgentJob(
    team,
    agent,
    () => team.world.equip(scope),
    (fetched) => team.equipment.set(agent.name, { ...fetched, key }),
  );
  return undefined;
}
