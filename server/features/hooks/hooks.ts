// Hooks in Claude Code's form: commands, or an embedding program's functions, that step into agents' work.
import { setMaxListeners } from 'node:events';
import type { Feature, Host } from '../../app/feature.ts';
import type { Scope } from '../../team/tool.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import { createOutput } from '../output/output.ts';
import { callHooks } from './calls.ts';
import { BEFORE_CALLS, type FunctionHook, type Hook } from './config.ts';
import { createFire } from './fire.ts';
import { projectsScripts } from './scripts.ts';
import { openSources } from './sources.ts';
import { namesOf } from './tool-names.ts';
import { openTranscripts } from './transcript.ts';
import { turnHooks } from './turns.ts';

export interface Hooks extends Feature {
  add(hooks: readonly FunctionHook[]): void;
}

export function createHooks(host: Host): Hooks {
  const sources = openSources(host);
  const functions: FunctionHook[] = [];
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  /** By conversation and agent. They are found once for a turn, so that a call touches no file to learn that it has none. */
  const found = new Map<string, Map<string, Hook[]>>();

  function find(scope: Scope): Hook[] {
    const hooks = [...functions, ...sources.hooksOf(scope)];
    found.set(scope.conversation, (found.get(scope.conversation) ?? new Map()).set(scope.agent, hooks));
    return hooks;
  }

  function fireOf(scope: Scope) {
    const hooks = found.get(scope.conversation)?.get(scope.agent) ?? find(scope);
    return hooks.length > 0 ? createFire(host, hooks, scope, closing.signal) : undefined;
  }

  const middleware = callHooks(fireOf, host.use(createOutput).finish);

  return {
    ...middleware,
    add: (hooks) => void functions.push(...hooks),
    equip(scope) {
      const scripts = sources.allIn(scope.project).flatMap((hook) => projectsScripts(hook, scope.project));
      host.use(openApprovedContent).guardScripts(scope.project, scripts);
      const hooks = find(scope);
      if (hooks.length === 0) return {};
      const seesTasks = hooks.some(({ event, matches }) => BEFORE_CALLS.includes(event) && matches(namesOf('assign')));
      return {
        ...turnHooks(hooks, scope, createFire(host, hooks, scope, closing.signal)),
        aroundAssign: seesTasks ? middleware.aroundPrepare : undefined,
      };
    },
    setUp: sources.setUp,
    release(conversation) {
      found.delete(conversation);
      host.use(openTranscripts).forget(conversation);
    },
    close: async () => closing.abort(),
  };
}
