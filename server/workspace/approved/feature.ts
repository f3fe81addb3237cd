// Guards each command, and lets the owner approve or discard what waits.
import { type Context, Hono } from 'hono';
import { WaitingIds, WaitingList, WaitingQuery } from '../../../shared/api/approved.ts';
import { InWorkspace } from '../../../shared/api/conversations.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { log } from '../../platform/log.ts';
import { bodyOf, forOwners } from '../../platform/route.ts';
import type { AllowedCall } from '../../team/tool.ts';
import { openApprovedContent } from './approved-content.ts';
import { describe, summaryOf } from './review.ts';

const query = InWorkspace;
const LIST = forOwners('The changes to roles, hooks and the like that wait for approval', WaitingList, {
  query: WaitingQuery,
});
const APPROVE = forOwners('Let some take effect; 409 if one has changed again', WaitingList, {
  query,
  body: WaitingIds,
});
const DISCARD = forOwners('Give some files their approved content again', WaitingList, { query, body: WaitingIds });

/** Whether the call can write in the project without a person seeing what. A checkout is guarded when it is merged. */
function writesUnseen({ action, context: { permissions, checkout } }: AllowedCall): boolean {
  if (!action || action.harmless || permissions === 'readonly' || permissions === 'unrestricted') return false;
  return action.kind === 'mcp' || action.kind === 'escalate' || (action.kind === 'command' && checkout === undefined);
}

export function createApprovedContent(host: Host): Feature {
  const approved = host.use(openApprovedContent);
  const workspaceOf = (c: Context): string => host.workspaceAt(c.req.query('workspace'));

  async function list(c: Context): Promise<Response> {
    const workspace = workspaceOf(c);
    await approved.reconsider(workspace);
    const changes = approved
      .waitingIn(workspace)
      .map((pending) =>
        c.req.query('brief') ? summaryOf(pending, workspace) : describe(pending, workspace, host.secrets()),
      );
    return c.json({ changes } satisfies WaitingList);
  }

  const decideWith = (decide: (workspace: string, ids: string[]) => Promise<unknown>) => async (c: Context) => {
    await decide(workspaceOf(c), (await bodyOf(c, WaitingIds)).ids);
    return list(c);
  };

  return {
    async aroundCall(call, next) {
      if (!writesUnseen(call)) return next();
      const { result, note } = await approved.guard(call.context.project, next);
      if (!note) return result;
      return typeof result === 'string' ? `${result}\n[${note}]` : { ...result, text: `${result.text}\n[${note}]` };
    },
    routes: new Hono()
      .get('/waiting', LIST, list)
      .post('/waiting/approve', APPROVE, decideWith(approved.approve))
      .post('/waiting/discard', DISCARD, decideWith(approved.discard)),
    recover: () => approved.start().catch(log.error),
    close: async () => approved.close(),
  };
}
