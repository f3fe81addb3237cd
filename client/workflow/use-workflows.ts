import type { WorkflowList } from '../../shared/api-workflows.ts';
import { useApi } from '../session/use-api.ts';

/** The workflows that a workspace offers. With no workspace, nothing is asked for. */
export function useWorkflows(workspace: string | undefined) {
  const { body, ...rest } = useApi<WorkflowList>(workspace && `workflows?workspace=${encodeURIComponent(workspace)}`);
  return { workflows: body?.workflows ?? [], refused: body?.refused, ...rest };
}
