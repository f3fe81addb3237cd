import { isDeepStrictEqual } from 'node:util';
import type { EventOf } from '../../../shared/protocol/events.ts';
import { LEADER, sameName } from '../../../shared/protocol/names.ts';
import { Setup } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { findAgent } from '../../../shared/state/team-queries.ts';
import type { Agent, TeamState } from '../../../shared/state/team-state.ts';
import { oncePer } from '../../../shared/util/once.ts';
import { clip } from '../../../shared/util/text.ts';
import { rulingOn } from '../decisions/approvals.ts';
import type { ModelLibrary, Role } from '../ports.ts';
import type { Team } from '../team.ts';
import type { Action } from '../tool.ts';
import type { World } from '../world.ts';
import { agentNamed, requireAgent, rosterNames, whyNot } from './roster.ts';

/** It passes through JSON, so that it compares equal to the copy that is read back from the journal. */
export const setupOf = oncePer((role: Role): Setup => {
  const { maxTurns, timeout } = role;
  return JSON.parse(JSON.stringify(Setup.parse({ ...role, allowance: { maxTurns, timeout } })));
});

/** The event by which an agent joins. Variables are filled once, so that its prompt never changes under it. */
export function spawning(agent: string, role: Role, { user }: World, workspace: string): EventOf<'agent.spawned'> {
  const variables = { date: new Date().toDateString(), workspace, user };
  return { type: 'agent.spawned', agent, role: role.id, setup: setupOf(role), variables };
}

/** The skills that `names` mean, or a refusal. */
export const requireSkills = (team: Team, agent: Agent, names: string[]): string[] =>
  names.map((name) => {
    const skill = team.world.skillNamed(team.state.workspace, name);
    if (!skill) throw new Refusal('not_found', `There is no enabled skill "${clip(name, 100)}".`);
    const ruling = rulingOn(team, agent, { kind: 'skill', target: skill });
    if (ruling.effect === 'allow') return skill;
    throw new Refusal('forbidden', `The skill ${skill} cannot go with a task. ${ruling.reason}`);
  });

/** What rules judge when work goes to `to`, which is a member or a role. */
export function givingWorkTo({ state, world }: Team, to: string): Action | undefined {
  const target = agentNamed(state, to)?.role ?? findRole(world.catalog.roles(state.workspace), to)?.id;
  return target ? { kind: 'role', target } : undefined;
}

/** The sentence that follows the refusal of a wrong name. */
const listed = (kind: string, names: string[]): string =>
  names.length > 0 ? `The ${kind} are: ${clip(names.join(', '), 1000)}.` : `No ${kind} are available.`;

export function requireRole(roles: readonly Role[], name: string): Role {
  const role = findRole(roles, name);
  if (role) return role;
  const ids = roles.map(({ id }) => id);
  throw new Refusal('not_found', `There is no role "${clip(name, 100)}". ${listed('roles', ids)}`);
}

export function requireModel(models: ModelLibrary, name: string | undefined): void {
  if (name === undefined || models.knows(name)) return;
  const known = listed('models', models.names());
  throw new Refusal('not_found', `There is no model "${clip(name, 100)}" in the library. ${known}`);
}

export const findRole = (roles: readonly Role[], name: string): Role | undefined =>
  roles.find((role) => sameName(role.id, name.trim())) ?? roles.find((role) => sameName(role.name, name.trim()));

/** The roles from which the agent may start members. */
export function rolesOnOffer(team: Team, agent: string): Role[] {
  const { delegates } = team.projections.contexts.of(agent).setup;
  if (delegates.length === 0) return [];
  const roles = team.world.catalog.roles(team.state.workspace);
  return roles.filter((role) => role.delegatable && delegates.some((id) => id === '*' || sameName(id, role.id)));
}

/** The leader directs every member, and a member only those that it started. */
export function requireOwnMember(state: TeamState, name: string, director: Agent): Agent {
  const member = requireAgent(state, name, director);
  if (!member.reviews && (director.name === LEADER || member.parent === director.name)) return member;
  throw new Refusal('forbidden', `${member.name} does not work for you. Use ask or tell.`);
}

/** The name of whoever takes a task addressed to `to`: that member, or a new one of that role. */
export function findOrStartMember(team: Team, assigner: Agent, to: string, isolated: boolean): string {
  const { state } = team;
  if (agentNamed(state, to)) {
    const member = requireOwnMember(state, to, assigner);
    if (!isolated || member.checkout) return member.name;
    throw new Refusal('conflict', `${member.name} works in the shared workspace. Only a new member can be isolated.`);
  }
  const roles = rolesOnOffer(team, assigner.name);
  const role = findRole(roles, to);
  if (!role) {
    const isOpen = (target: string) => rulingOn(team, assigner, { kind: 'role', target }).effect !== 'deny';
    const ids = roles
      .map(({ id }) => id)
      .filter(isOpen)
      .slice(0, 30);
    throw new Refusal(
      'not_found',
      `${whyNot(state, to)} Use a role id (${ids.join(', ')}) or a name from the team: ${rosterNames(state)}.`,
    );
  }

  const { liveMembers, depth } = team.world.limits();
  if (state.agents.length - state.reviews.length > liveMembers)
    throw new Refusal(
      'conflict',
      `The team is at its limit of ${liveMembers} members. Give the task to one of them, or dismiss one with stop_member.`,
    );
  if (depthOf(state, assigner) >= depth)
    throw new Refusal(
      'conflict',
      `Delegation is limited to ${depth} levels, and you are at the last. Do this work yourself.`,
    );

  const checkout = assigner.checkout ?? (isolated || role.isolated ? String(state.seq + 1) : undefined);
  return startMember(team, role, { parent: assigner.name, checkout });
}

/** Returns its name, which is the role's with a number. */
export function startMember(team: Team, role: Role, fields: Partial<EventOf<'agent.spawned'>>): string {
  const { state, world } = team;
  const names = [...state.agents.map(({ name }) => name), ...state.dismissed];
  const namesakes = names.filter((taken) => sameName(taken.replace(/_\d+$/, ''), role.name) && taken !== LEADER);
  const agent = `${role.name}_${namesakes.length + 1}`;
  team.record({ ...spawning(agent, role, world, state.workspace), ...fields });
  return agent;
}

function depthOf(state: TeamState, agent: Agent): number {
  const parent = agent.parent && findAgent(state, agent.parent);
  return parent ? depthOf(state, parent) + 1 : 0;
}

/** An edited role file applies from the agent's next turn. If the file is gone or broken, the agent stays as it was. */
export function followRoleChanges(team: Team, agent: Agent): void {
  const role = team.world.catalog.roles(team.state.workspace).find(({ id }) => id === agent.role);
  const setup = role && setupOf(role);
  if (setup && !isDeepStrictEqual(setup, team.historyOf(agent).setup))
    team.record({ type: 'agent.configured', agent: agent.name, setup });
}
