import type { WorkflowList } from '../../shared/api/library/workflows.ts';
import { whyNotWorkIn } from '../../shared/protocol/rights.ts';
import { you } from '../people/you.ts';
import { inWorkspace } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';

/** The workflows that a workspace offers. With no workspace, nothing is asked for. */
export function useWorkflows(workspace: string | undefined) {
  const route = workspace && !whyNotWorkIn(you(), workspace) ? inWorkspace('workflows', workspace) : undefined;
  const { body, ...rest } = useApi<WorkflowList>(route);
  return { workflows: body?.workflows ?? [], refused: body?.refused, ...rest };
}
