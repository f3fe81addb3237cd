// A work tool's call that the server makes between an agent's rounds: for a task's check or files, or for a slash command.
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Agent } from '../../../shared/state/team-state.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { obtainConsent } from '../decisions/approvals.ts';
import type { Team } from '../team.ts';
import type { CallScope, Tool, ToolContext } from '../tool.ts';
import { oncePerAction, prepareWithConsent } from './call-path.ts';
import { callMomentOf } from './moment.ts';
import { withdrawApprovalsOf } from './outcomes.ts';

interface ServerCall extends Pick<ToolContext, 'call' | 'epoch' | 'signal'> {
  tool: Tool;
  args: object;
  scope: CallScope;
  /** Comes between the consent and the call. */
  beforeRun?(): Promise<void>;
}

/** Rejects with a `Refusal` if the call may not run. A call that ran and failed gives `ok: false`. */
export async function makeServerCall(
  team: Team,
  agent: Agent,
  { tool, args, scope, call, epoch, signal, beforeRun }: ServerCall,
): Promise<{ ok: boolean; output: string; hasImages?: boolean }> {
  const asShown = { call, tool: tool.name, arguments: JSON.stringify(args) };
  const consent = oncePerAction((action) => obtainConsent(team, agent, asShown, action, signal, scope));
  const moment = callMomentOf(team, agent, call, scope, signal);
  const prepared = await prepareWithConsent(team.world.middleware, { tool, args, scope, moment }, consent).catch(
    (error: unknown) => Promise.reject(new Refusal('forbidden', messageOf(error))),
  );
  await beforeRun?.();
  const outcome = await prepared.run({ ...scope, call, epoch, signal, consent, onOutput() {}, detach() {} }).then(
    (result) =>
      typeof result === 'string'
        ? { ok: true, output: result }
        : { ok: true, output: result.text, hasImages: Boolean(result.images?.length) },
    (error: unknown) => ({ ok: false, output: messageOf(error) }),
  );
  signal.throwIfAborted();
  team.decide(() => withdrawApprovalsOf(team, call));
  return outcome;
}
