// A program's own functions, as features.
import { setMaxListeners } from 'node:events';
import { z } from 'zod';
import { HOOK_EVENTS, type HookEvent } from '../../../shared/api/library/hooks.ts';
import { sameName } from '../../../shared/protocol/names.ts';
import { countDown } from '../../../shared/util/clock.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { type FunctionHook, matcherOf } from '../../features/hooks/config.ts';
import { createHooks } from '../../features/hooks/hooks.ts';
import { grantsTool } from '../../features/mcp/names.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { Equipment, Gate } from '../../team/ports.ts';
import type { Scope, Tool } from '../../team/tool.ts';
import type { Feature, Host } from '../feature.ts';
import type { Additions, Caller, CustomGuardrail, CustomTool, HookGroup } from './api.ts';

/** Roles grant and deny a program's tools as they would those of an MCP server of this name. */
const SERVER = 'app';

const Verdict = z.union([
  z.object({ pass: z.literal(true), text: z.string().optional() }),
  z.object({ pass: z.literal(false), reason: z.string(), ask: z.boolean().optional() }),
]);

export function createAdditions(
  host: Host,
  { tools = [], guardrails = [], hooks = {}, instructions, timeout = 60 }: Additions,
): Feature[] {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const clean = (text: string): string => redact(text, host.secrets());

  /** Gives up on a function that ignores its signal. */
  function call<Result>(
    work: (caller: Caller) => Result | Promise<Result>,
    { conversation, agent, role, workspace }: Scope,
    unwanted: AbortSignal,
    seconds = timeout,
  ): Promise<Result> {
    const abort = new AbortController();
    const { signal } = abort;
    const giveUp = (): void => abort.abort(unwanted.reason);
    const timer = countDown(seconds * 1000, () => abort.abort(new Error(`It took over ${seconds} seconds.`)));
    unwanted.addEventListener('abort', giveUp);
    return new Promise<Result>((resolve, reject) => {
      unwanted.throwIfAborted();
      signal.addEventListener('abort', () => reject(signal.reason));
      Promise.resolve(work({ conversation, agent, role, workspace, signal })).then(resolve, reject);
    }).finally(() => {
      timer.cancel();
      unwanted.removeEventListener('abort', giveUp);
    });
  }

  function toolOf(custom: CustomTool): Tool<Record<string, unknown>> {
    const name = `${SERVER}__${custom.name}`;
    return {
      name,
      description: custom.description,
      parameters: custom.parameters,
      access: custom.readOnly ? 'read' : 'command',
      prepare: (args) => ({
        action: { kind: 'mcp', target: name, harmless: custom.readOnly },
        async run(context) {
          const result = await call((caller) => custom.run(args, caller), context, context.signal, custom.timeout);
          return typeof result === 'string' ? result : (JSON.stringify(result) ?? 'Done.');
        },
      }),
    };
  }

  const gateOf = (guardrail: CustomGuardrail, scope: Scope): Gate => ({
    on: guardrail.on,
    async check(text, { signal }) {
      try {
        const { data: verdict } = Verdict.safeParse(
          await call((caller) => guardrail.check(text, caller), scope, signal),
        );
        if (!verdict) throw new Error('It must return {pass: true} or {pass: false, reason}.');
        if (!verdict.pass) return { pass: verdict.ask ? undefined : false, reason: clean(verdict.reason) };
        if (verdict.text === undefined || verdict.text === text) return { pass: true };
        // The leader's result has been shown by now.
        if (guardrail.on === 'result') throw new Error('It cannot change a result. An output guardrail can.');
        return { pass: true, text: clean(verdict.text) };
      } catch (error) {
        signal.throwIfAborted();
        return { pass: false, reason: `The ${guardrail.on} guardrail failed: ${clean(messageOf(error))}` };
      }
    },
  });

  async function instruct(scope: Scope): Promise<Partial<Equipment>> {
    if (!instructions) return {};
    try {
      const text = (await call(instructions, scope, closing.signal)) ?? '';
      if (typeof text !== 'string') throw new Error('It must return text, or nothing.');
      return { news: { application: clean(text) } };
    } catch (error) {
      throw new Error(`The instructions function failed: ${clean(messageOf(error))}`);
    }
  }

  const hooksOf = (event: HookEvent, group: HookGroup): FunctionHook[] =>
    group.hooks.map((hook) => ({
      event,
      label: `${hook.name || 'a function'} (the application)`,
      matches: matcherOf(event, group.matcher),
      call: (input, scope, signal) => call((caller) => hook(input, caller), scope, signal, group.timeout),
    }));
  for (const event of HOOK_EVENTS)
    host.use(createHooks).add(hooks[event]?.flatMap((group) => hooksOf(event, group)) ?? []);

  const offered = tools.map((custom) => ({ tool: toolOf(custom), remote: { name: custom.name, inputSchema: {} } }));
  const guardrailsOf = (role: string): CustomGuardrail[] =>
    guardrails.filter(({ roles }) => roles?.some((bound) => sameName(bound, role)) ?? true);
  return [
    {
      equip: (scope) => ({
        tools: offered
          .filter(({ tool, remote }) => grantsTool(scope.setup.mcp ?? [], { name: tool.name, server: SERVER, remote }))
          .map(({ tool }) => tool),
        gates: guardrailsOf(scope.role).map((guardrail) => gateOf(guardrail, scope)),
      }),
      screensMailOf: (role) => guardrailsOf(role).some(({ on }) => on === 'input'),
    },
    // Apart, so that the guardrails hold when this fails.
    { equip: instruct, close: async () => closing.abort() },
  ];
}
