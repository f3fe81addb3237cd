import type { WorkflowList } from '../../shared/api-workflows.ts';
import { inWorkspace } from '../session/api.ts';
import { useApi } from '../session/use-api.ts';

/** The workflows that a workspace offers. With no workspace, nothing is asked for. */
export function useWorkflows(workspace: string | undefined) {
  const { body, ...rest } = useApi<WorkflowList>(workspace && inWorkspace('workflows', workspace));
  return { workflows: body?.workflows ?? [], refused: body?.refused, ...rest };
}
