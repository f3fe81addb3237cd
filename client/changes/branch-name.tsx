import { GitBranch } from 'lucide-react';
import type { Branch } from '../../shared/api/changes.ts';
import { useLive } from '../conversation/context.ts';
import { readApi } from '../session/api.ts';
import { useAnswer } from '../session/use-api.ts';

/** The conversation's own branch, if it has one. */
export function BranchName() {
  const route = useLive(({ id, state }) => (state?.branch ? `conversations/${id}/branch` : undefined));
  // The branch is made before the first model answers.
  const hasBegun = useLive(({ transcript }) => transcript.rows.some(({ type }) => type === 'round'));
  const { body } = useAnswer(route && `${route} ${hasBegun}`, { read: () => readApi<Branch>(route ?? '') });
  if (!route) return null;
  return (
    <span title={body?.name} className="flex min-w-0 items-center gap-1 text-xs text-muted">
      <GitBranch role="img" aria-label="Branch" className="size-3.5" />
      <span className="truncate">{body?.name ?? 'Own branch'}</span>
    </span>
  );
}
