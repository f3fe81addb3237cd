// An agent's request for permission, as the actions that Muster's own tools would have judged.
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { Action, Scope } from '../../team/tool.ts';
import { locate } from '../files/locate.ts';
import { EDIT_THROUGH_TEAM } from './account.ts';
import { type CallUpdate, changesIn, commandOf, diffOf, pathsOf } from './own-call.ts';

/** These change nothing, and what can be read is for the sandbox to say. */
const FREE_KINDS = ['read', 'search', 'think', 'switch_mode'];
const WRITING_KINDS = ['edit', 'delete', 'move'];

/** Rejects if the role has no tool for such a call, or if it would write where no member may. */
export async function actionsOf(call: CallUpdate, scope: Scope, host: Host): Promise<Action[]> {
  const { kind = 'other' } = call;
  function requireTool(doing: string, ...tools: string[]): void {
    if (!tools.some((tool) => scope.setup.tools.includes(tool)))
      throw new Refusal('forbidden', `Your role may not ${doing}.`);
  }

  if (FREE_KINDS.includes(kind)) return [];
  if (kind === 'fetch') {
    // The proxy asks about the host.
    requireTool('use the web', 'web_fetch', 'web_search');
    return [];
  }
  const paths = WRITING_KINDS.includes(kind) ? pathsOf(call) : [];
  // The sandbox cannot hold it to the change that the user would be shown.
  if (paths.length > 0 && scope.permissions === 'ask')
    throw new Refusal('forbidden', `Nothing was changed. ${EDIT_THROUGH_TEAM}`);
  if (paths.length === 0) {
    requireTool('run commands', 'run_command');
    return [{ kind: 'command', target: redact(commandOf(call), host.secrets()) }];
  }
  requireTool('change files', 'write_file', 'edit_file');
  const changes = changesIn(call);
  return Promise.all(
    paths.map(async (path): Promise<Action> => {
      const diffs = () => changes.filter((each) => each.path === path).map((each) => diffOf(each, scope.workspace));
      return { kind: 'write', target: (await locate(path, scope, host)).name, diff: () => diffs().join('') };
    }),
  );
}
