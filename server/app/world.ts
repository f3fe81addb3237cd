// Gives `server/team`, which does no I/O, all that it needs from the features and the rest of the server.
import { userInfo } from 'node:os';
import { messageOf } from '../../shared/util/text.ts';
import { unlessFails } from '../../shared/util/unless-fails.ts';
import { demoModel } from '../features/demo/demo-model.ts';
import { openLibrary } from '../library/library.ts';
import { openPermissions } from '../library/set-up/permissions.ts';
import type { Equipment, ModelLibrary, Store } from '../team/ports.ts';
import type { Scope } from '../team/tool.ts';
import type { World } from '../team/world.ts';
import type { Feature } from './feature.ts';
import type { App } from './host.ts';
import { findCommand } from './slash-commands.ts';

const demoModels: ModelLibrary = { choose: () => demoModel, knows: () => false, names: () => [] };

/** What all the features give an agent, in their order. The first failure is the `fault`, and leaves it no tools. */
export async function equipFrom(features: readonly Feature[], given: Scope): Promise<Equipment> {
  let fault: string | undefined;
  const noteFault = (error: unknown): undefined => {
    fault ??= messageOf(error);
  };
  const placer = features.find((feature) => feature.workspaceOf);
  const workspace = (await placer?.workspaceOf?.(given).catch(noteFault)) ?? given.workspace;
  const scope = { ...given, workspace };
  const pending = features.map(async (feature) => feature.equip?.(scope));
  const additions = await Promise.all(pending.map((addition) => addition.catch(noteFault)));
  return {
    workspace,
    tools: fault === undefined ? additions.flatMap((addition) => addition?.tools ?? []) : [],
    gates: additions.flatMap((addition) => addition?.gates ?? []),
    news: Object.assign({}, ...additions.map((addition) => addition?.news)),
    onAccepted: additions.find((addition) => addition?.onAccepted)?.onAccepted,
    onMilestone: additions.find((addition) => addition?.onMilestone)?.onMilestone,
    aroundAssign: additions.find((addition) => addition?.aroundAssign)?.aroundAssign,
    driver: additions.find((addition) => addition?.driver)?.driver,
    fault,
  };
}

export function createWorld({ host, features }: App, store: Store): World {
  const { catalog, skills, workflows } = host.use(openLibrary);
  const equippers = features.filter((feature) => feature.equip || feature.workspaceOf);
  const observers = features.filter((feature) => feature.observe);
  return {
    store,
    catalog,
    permit: host.use(openPermissions).permit,
    middleware: features.filter((feature) => feature.aroundPrepare || feature.aroundCall),
    equip: (scope) => equipFrom(equippers, scope),
    screensMailOf: (role) => features.some((feature) => feature.screensMailOf?.(role)),
    models: ({ demo }) => (demo ? demoModels : host.models),
    skillNamed: skills.named,
    findCommand: (workspace, name) => findCommand({ host, features }, workspace, name),
    workflow: workflows.require,
    workflowNames: (workspace) => workflows.list(workspace).items.map(({ name }) => name),
    // A container may run under a user id that has no name.
    user: unlessFails(() => userInfo().username) ?? 'user',
    limits: () => host.settings().limits,
    observe(conversation, entries, state) {
      for (const feature of observers) feature.observe?.(conversation, entries, state);
    },
  };
}
