// The one path of a work tool's call: prepare it once, judge its action, and run it through the features' middleware.
// Agents, a task's check and `muster roles debug` all take it.
import { z } from 'zod';
import type {
  CallMoment,
  CallRequest,
  Middleware,
  PreparedCall,
  Scope,
  Tool,
  ToolContext,
  ToolResult,
} from '../tool.ts';

/** The call with all middleware applied, the first in the list outermost. A rejection refuses the call. */
export async function prepareCall(middleware: readonly Middleware[], request: CallRequest): Promise<PreparedCall> {
  const { tool, scope } = request;
  const { report } = request.moment;
  let { args } = request;

  async function prepareFrom(index: number, changed = args): Promise<PreparedCall> {
    args = changed;
    const layer = middleware[index];
    if (!layer) return tool.prepare(args, scope);
    const next = (given?: unknown): Promise<PreparedCall> => prepareFrom(index + 1, given);
    return layer.aroundPrepare?.({ ...request, args }, next) ?? next();
  }
  const { run, ...prepared } = await prepareFrom(0);

  async function runFrom(index: number, context: ToolContext): Promise<ToolResult> {
    const layer = middleware[index];
    if (!layer) return run(context);
    const next = (changed = context): Promise<ToolResult> => runFrom(index + 1, changed);
    return layer.aroundCall ? layer.aroundCall({ ...prepared, tool, args, context, report }, next) : next();
  }
  return { ...prepared, changedArgs: args === request.args ? undefined : args, run: (context) => runFrom(0, context) };
}

/** For a call that is no part of a conversation's journal, so that nobody hears of it or is asked. */
export const unattended = ({ call, epoch, signal }: Pick<ToolContext, 'call' | 'epoch' | 'signal'>): CallMoment => ({
  call,
  epoch,
  signal,
  report() {},
  wouldAsk: () => false,
});

/** Runs work that is no agent's call, such as a hook, so that `middleware` treats it as it would a command. */
export async function runAsCommand(
  middleware: readonly Middleware[],
  given: Scope & Pick<ToolContext, 'epoch' | 'signal' | 'consent'>,
  work: PreparedCall,
): Promise<ToolResult> {
  const context: ToolContext = {
    ...given,
    call: '',
    knowsUrl: () => false,
    knowsCall: () => false,
    onOutput() {},
    detach() {},
  };
  const tool: Tool = { name: '', description: '', parameters: z.unknown(), access: 'command', prepare: () => work };
  const call = await prepareCall(middleware, { tool, args: {}, scope: context, moment: unattended(context) });
  return call.run(context);
}

/**
 * Prepares a call and waits for consent to its action, for a caller that can wait in memory. An agent's own call waits
 * in the journal instead, so that its approval outlasts a restart.
 */
export async function prepareWithConsent(
  middleware: readonly Middleware[],
  request: CallRequest,
  consent: ToolContext['consent'],
): Promise<PreparedCall> {
  const prepared = await prepareCall(middleware, request);
  if (prepared.action) await consent(prepared.action);
  return prepared;
}

/** Asks `decide` once for each action, however many connections one call opens to the same host. */
export function oncePerAction(decide: ToolContext['consent']): ToolContext['consent'] {
  const decided = new Map<string, Promise<void>>();
  return (action) => {
    const key = `${action.kind} ${action.target} ${action.caution}`;
    const decision = decided.get(key) ?? decide(action);
    decided.set(key, decision);
    return decision;
  };
}
