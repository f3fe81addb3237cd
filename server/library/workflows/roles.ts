// Whether the roles that a workflow names can run their stages. That depends on the workspace, so it is no fault of the file.
import type { Workflow } from '../../../shared/protocol/workflow.ts';
import { findRole } from '../../team/loop/members.ts';
import type { Role } from '../../team/ports.ts';
import { faultAt } from './graph.ts';

export const roleNotices = ({ nodes }: Workflow, roles: readonly Role[]): string[] =>
  nodes.flatMap((node) => {
    if (node.kind !== 'stage' || !node.role) return [];
    const role = findRole(roles, node.role);
    if (role?.delegatable) return [];
    const cause = role ? `the role "${node.role}" cannot be given tasks` : `there is no role "${node.role}"`;
    return faultAt(node.id, `${cause}, so the stage would fall to the leader. Name another, or remove role`).message;
  });
