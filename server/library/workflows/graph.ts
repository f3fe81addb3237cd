// What must hold of a workflow's nodes taken together, so that every run can move and can end.

import type { WorkflowFault } from '../../../shared/api/library/workflows.ts';
import type { Workflow, WorkflowNode } from '../../../shared/protocol/workflow.ts';
import { findRole } from '../../team/loop/members.ts';
import type { Role } from '../../team/ports.ts';

export const faultAt = (node: string, cause: string): WorkflowFault => ({ node, message: `node "${node}": ${cause}` });

function edgesOf(node: WorkflowNode): { field: string; target: string }[] {
  if (node.kind === 'end') return [];
  if (node.kind === 'branch') return node.routes.map(({ target }) => ({ field: 'target', target }));
  const next = { field: 'next', target: node.next };
  return node.kind === 'review' ? [next, { field: 'reject_to', target: node.rejectTo }] : [next];
}

function edgeFaults(nodes: WorkflowNode[]): WorkflowFault[] {
  const ids = nodes.map(({ id }) => id);
  const [start, ...moreStarts] = nodes.filter(({ kind }) => kind === 'start');
  const repeated = new Set(ids.filter((id, index) => ids.indexOf(id) < index));
  return [
    ...(start ? [] : [{ message: 'there is no node of kind start' }]),
    ...moreStarts.map(({ id }) => faultAt(id, `there can be only one start, and "${start?.id}" is one already`)),
    ...(nodes.some(({ kind }) => kind === 'end') ? [] : [{ message: 'there is no node of kind end' }]),
    ...[...repeated].map((id) => faultAt(id, 'another node has the same id')),
    ...nodes.flatMap((node) =>
      edgesOf(node)
        .filter(({ target }) => !ids.includes(target))
        .map(({ field, target }) => faultAt(node.id, `${field} is "${target}", which is no node's id`)),
    ),
  ];
}

/** The nodes that one or more steps lead to from `from`. */
function reach(from: WorkflowNode[], step: (node: WorkflowNode) => WorkflowNode[]): Set<WorkflowNode> {
  const reached = new Set(from.flatMap(step));
  for (const node of reached) for (const next of step(node)) reached.add(next);
  return reached;
}

export function checkGraph(nodes: WorkflowNode[]): { faults: WorkflowFault[]; notices: string[] } {
  const broken = edgeFaults(nodes);
  if (broken.length > 0) return { faults: broken, notices: [] };

  const byId = new Map(nodes.map((node) => [node.id, node]));
  const after = (node: WorkflowNode) => edgesOf(node).flatMap(({ target }) => byId.get(target) ?? []);
  const starts = nodes.filter(({ kind }) => kind === 'start');
  const used = new Set([...starts, ...reach(starts, after)]);
  const canEnd = (node: WorkflowNode) => [...reach([node], after)].some(({ kind }) => kind === 'end');
  const loopsWithoutStage = (node: WorkflowNode) =>
    reach([node], (from) => (from.kind === 'stage' ? [] : after(from))).has(node);

  function causeAt(node: WorkflowNode): string | undefined {
    if (node.kind === 'end') return used.has(node) ? undefined : 'no path leads from the start to this end';
    if (loopsWithoutStage(node)) return 'it is in a loop with no stage, where nothing could ever change';
    return used.has(node) && !canEnd(node) ? 'no path leads from it to an end' : undefined;
  }
  return {
    faults: nodes.flatMap((node) => {
      const cause = causeAt(node);
      return cause ? [faultAt(node.id, cause)] : [];
    }),
    notices: nodes.filter((node) => !used.has(node)).map(({ id }) => `Nothing leads to "${id}", so it never runs`),
  };
}

/** Whether the roles that it names can run their stages. That depends on the workspace, so it is no fault of the file. */
export const roleNotices = ({ nodes }: Workflow, roles: readonly Role[]): string[] =>
  nodes.flatMap((node) => {
    if (node.kind !== 'stage' || !node.role) return [];
    const role = findRole(roles, node.role);
    if (role?.delegatable) return [];
    const cause = role ? `the role "${node.role}" cannot be given tasks` : `there is no role "${node.role}"`;
    return faultAt(node.id, `${cause}, so the stage would fall to the leader. Name another, or remove role`).message;
  });
