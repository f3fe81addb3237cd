import { type PermissionMode, stricterMode } from '../../../shared/protocol/names.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import { findAgent } from '../../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../../shared/state/team-state.ts';
import type { Team } from '../team.ts';
import { type CallScope, TEAM_CHECKOUT } from '../tool.ts';

export const scopeOf = (team: Team, agent: Agent): CallScope => ({
  conversation: team.journal.conversation,
  agent: agent.name,
  role: agent.role,
  setup: team.historyOf(agent).setup,
  project: team.state.workspace,
  workspace: team.equipment.get(agent.name)?.workspace ?? team.state.workspace,
  branch: team.state.branch,
  checkout: agent.checkout ?? (team.state.branch ? TEAM_CHECKOUT : undefined),
  ownsCheckout: agent.checkout !== undefined && !findAgent(team.state, agent.parent ?? '')?.checkout,
  permissions: agent.reviews || isPlanning(team.state, agent) ? 'readonly' : modeOf(team, agent),
  roleMode: roleModeOf(team, agent),
  allows: agent.terms?.allows,
  privateTo: team.state.shared ? undefined : (team.state.creator ?? OWNER.name),
  skills: [...(team.historyOf(agent).setup.skills ?? []), ...agent.skills],
  activated: agent.activated,
  occasion: agent.inbox.findLast(({ kind }) => kind === 'user' || kind === 'task')?.text.slice(0, 2000) ?? '',
  told: Object.keys(team.historyOf(agent).news),
  reviewsSince: team.state.reviews.find(({ reviewer, purpose }) => reviewer === agent.name && purpose !== 'approval')
    ?.since,
  knowsUrl: (url) => URL.canParse(url) && team.projections.urls.has(new URL(url).href),
  isRunning: (call) => team.runs.has(call),
  knowsCall: (call) => team.projections.contexts.calls.has(call),
});

/** It binds the agent's delegates too, or they could do for it what it may not. */
function roleModeOf(team: Team, agent: Agent | undefined): PermissionMode | undefined {
  if (!agent) return undefined;
  const { permissionMode: own } = team.historyOf(agent).setup;
  const inherited = agent.parent ? roleModeOf(team, findAgent(team.state, agent.parent)) : undefined;
  return own && own !== 'dontAsk' ? stricterMode(own, inherited) : inherited;
}

export const modeOf = (team: Team, agent: Agent): PermissionMode =>
  stricterMode(team.state.permissions, roleModeOf(team, agent));

/** Its delegates count too, or they could make the changes for it. */
function isPlanning(state: TeamState, agent: Agent | undefined): boolean {
  return agent !== undefined && (agent.plan === 'needed' || isPlanning(state, findAgent(state, agent.parent ?? '')));
}

/** Whether its mail must pass an input gate. Unlike its equipment, this is known between turns too. */
export const isScreened = ({ projections, state, world }: Team, agent: string): boolean =>
  Boolean(
    projections.contexts.of(agent).setup.guardrails?.some(({ on }) => on === 'input') ||
      world.screensMailOf?.(findAgent(state, agent)?.role ?? ''),
  );
