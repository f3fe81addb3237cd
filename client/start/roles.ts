import type { RoleList } from '../../shared/api/conversations.ts';
import { GATE_REVIEWERS, LEADER_ROLE } from '../../shared/protocol/names.ts';

/** The leader stands for the team. The reviewers only give verdicts. */
const NEVER_ALONE = [LEADER_ROLE, ...GATE_REVIEWERS];

/** The roles to offer for a job of their own: the leaders of saved teams, and those that work alone. */
export const startingRoles = (roles: RoleList['roles']): RoleList['roles'] =>
  roles.filter(({ id }) => !NEVER_ALONE.includes(id));

export const leadsTeam = ({ delegates }: RoleList['roles'][number]): boolean => delegates.length > 0;
