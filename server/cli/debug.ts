// Runs one real tool as an agent of a role would: with its grants and scopes, under the permission mode.
import { randomUUID } from 'node:crypto';
import { LEADER, stricterMode } from '../../shared/protocol/names.ts';
import { OWNER } from '../../shared/protocol/people.ts';
import { parseOrRefuse, Refusal } from '../../shared/protocol/refusal.ts';
import { emptyState } from '../../shared/state/apply-event.ts';
import { printable } from '../../shared/util/printable.ts';
import { messageOf } from '../../shared/util/text.ts';
import { type App, createApp, NO_SERVER } from '../app/host.ts';
import type { Options } from '../app/options.ts';
import { equipFrom } from '../app/world.ts';
import { openLibrary } from '../library/library.ts';
import { openPermissions } from '../library/set-up/permissions.ts';
import { DataFolder } from '../platform/data/data-folder.ts';
import { oncePerAction, prepareWithConsent, unattended } from '../team/calls/call-path.ts';
import { setupOf } from '../team/loop/members.ts';
import type { Ruling } from '../team/ports.ts';
import type { Action, CallRequest, CallScope, Tool } from '../team/tool.ts';
import { requireRole } from './library.ts';
import { stopRequest } from './stop-request.ts';
import { confirm } from './terminal/ask-line.ts';
import { WrongUsage } from './usage.ts';

async function obtainConsent(action: Action, ruling: Ruling, signal: AbortSignal): Promise<void> {
  if (ruling.effect === 'allow') return;
  if (ruling.effect === 'deny') throw new Refusal('forbidden', ruling.reason);
  const question = `${action.kind} ${action.target}: ${ruling.reason}`;
  if (!process.stdin.isTTY) throw new Refusal('forbidden', `${question} There is no terminal to ask you on.`);
  if (!(await confirm(`${printable(question)} Allow?`, signal))) throw new Refusal('forbidden', 'You refused it.');
}

function argumentsFor(tool: Tool, params: object): unknown {
  try {
    return parseOrRefuse(tool.parameters, params);
  } catch (error) {
    throw new WrongUsage(`The arguments of ${tool.name} are not valid: ${messageOf(error)}`);
  }
}

async function runTool({ host, features }: App, request: Omit<CallRequest, 'moment'>): Promise<void> {
  const abort = new AbortController();
  const { signal } = abort;
  void stopRequest().then(() => abort.abort());
  const { permit } = host.use(openPermissions);
  const consent = oncePerAction((action) => obtainConsent(action, permit(action, request.scope, []), signal));
  const moment = unattended({ call: 'C1', epoch: 1, signal });
  const prepared = await prepareWithConsent(features, { ...request, moment }, consent);
  const detach = (text: string): void => console.error(printable(text));
  const result = await prepared.run({ ...request.scope, call: 'C1', epoch: 1, signal, onOutput() {}, detach, consent });
  const text = typeof result === 'string' ? result : `${result.text}\n(Images: ${result.images.length})`;
  console.log(process.stdout.isTTY ? printable(text) : text);
}

export async function debugRole(id: string, options: Options & { tool: string; params: object }): Promise<void> {
  const { workspace } = options;
  const state = emptyState();
  const data = new DataFolder(options.data);
  const app = await createApp(data, options, { ...NO_SERVER, stateOf: async () => state });
  const { host, features } = app;
  const role = requireRole(host.use(openLibrary).catalog, workspace, id);
  const permissions = host.defaultPermissions();
  Object.assign(state, { workspace, permissions });
  const roleMode = role.permissionMode === 'dontAsk' ? undefined : role.permissionMode;
  const scope: CallScope = {
    conversation: `debug-${randomUUID()}`,
    agent: LEADER,
    role: role.id,
    setup: setupOf(role),
    project: workspace,
    workspace,
    ownsCheckout: false,
    permissions: stricterMode(permissions, roleMode),
    roleMode,
    privateTo: OWNER.name,
    skills: role.skills ?? [],
    activated: [],
    occasion: '',
    // The user has typed whatever address the arguments hold.
    knowsUrl: () => true,
    knowsCall: () => false,
  };
  try {
    const { tools, fault } = await equipFrom(features, scope);
    if (fault !== undefined) throw new Error(fault);
    const tool = tools.find(({ name }) => name === options.tool);
    const names = tools.map(({ name }) => name).join(', ') || 'none';
    if (!tool)
      throw new Error(`The role ${role.id} has no tool "${options.tool}" that can run alone. It has: ${names}.`);
    await runTool(app, { tool, args: argumentsFor(tool, options.params), scope });
  } finally {
    await Promise.allSettled(features.map((feature) => feature.erase?.(scope.conversation)));
    await Promise.allSettled(features.map((feature) => feature.close?.()));
  }
}
