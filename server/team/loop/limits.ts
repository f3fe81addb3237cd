import { LEADER } from '../../../shared/protocol/names.ts';
import { allowanceOf, isOnTheClock } from '../../../shared/state/team-queries.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { activeRun } from '../process/workflow.ts';
import type { Team } from '../team.ts';
import { isWithinBudget } from './budget.ts';
import { abortWork, fail } from './stop.ts';

export function enforceTimeout(team: Team, agent: Agent): void {
  const { state } = team;
  const { timeout } = allowanceOf(state, agent);
  if (!timeout || !isOnTheClock(state, agent) || !team.isDue(state.at + timeout * 1000 - agent.elapsed)) return;
  if (agent.name === LEADER) abortWork(team, agent);
  fail(team, agent, `${agent.name} reached its timeout of ${timeout} seconds.`);
}

/**
 * Pauses the team if the model that was chosen for the agent has left the library. The default must not stand in, since
 * it may be in the cloud where the chosen one was local. Only a role's model is a mere wish.
 */
export function hasChosenModel(team: Team, agent: Agent): boolean {
  const models = team.world.models(team.state);
  const chosen = agent.model ?? team.state.model;
  if (chosen === undefined || models.knows(chosen)) return true;
  // A role's model ranks below the agent's own, and above the conversation's.
  const { model: ofRole } = team.historyOf(agent).setup;
  if (!agent.model && ofRole && models.knows(ofRole)) return true;
  team.pause(
    `The model "${chosen}" of ${agent.name} is no longer in the library. Add it again or choose another, then resume.`,
  );
  return false;
}

/** Checks every limit that stands before a model call, and acts on the first that is reached. */
export function mayCallModel(team: Team, agent: Agent): boolean {
  const limits = team.world.limits();
  const { guards } = team.projections;
  const maxTurns = allowanceOf(team.state, agent).maxTurns ?? limits.maxTurns;
  const repeats = guards.repeats(agent.name);
  const run = activeRun(team);

  if (agent.turns >= maxTurns) fail(team, agent, `${agent.name} reached its max_turns of ${maxTurns} model calls.`);
  else if (repeats >= Math.max(limits.repeatedCalls, 2))
    fail(team, agent, `${agent.name} made the same call with the same result ${repeats} times in a row.`);
  else if (run && agent.name === LEADER && run.rounds >= run.definition.maxStageRounds)
    team.pause(
      `The workflow's stage "${run.node}" has taken its max_stage_rounds of ${run.rounds} model calls. Resume to allow as many again.`,
    );
  else if (guards.messagesWithoutProgress >= limits.messagesWithoutProgress)
    team.pause(
      `The agents exchanged ${guards.messagesWithoutProgress} messages without progress: no file was written and no tool showed anything new.`,
    );
  else if (team.isDue(agent.retryAt ?? 0))
    return isWithinBudget(
      team,
      team.modelOf(agent),
      team.state.agents.filter(({ round }) => round),
    );
  return false;
}

/** The warning that comes before an agent is stopped for repeating itself. */
export function repeatWarning(team: Team, agent: Agent): string | undefined {
  const repeats = team.projections.guards.repeats(agent.name);
  const { repeatedCalls } = team.world.limits();
  if (repeats < Math.max(repeatedCalls - 2, 2)) return undefined;
  return `Warning: you have made the same call with the same result ${repeats} times in a row. Do something else, or you will be stopped at ${repeatedCalls}.`;
}
