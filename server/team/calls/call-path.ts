// The one path of a work tool's call: prepare it once, judge its action, and run it through the features' middleware.
// Agents, a task's check and `muster roles debug` all take it.
import type { CallRequest, Middleware, PreparedCall, ToolContext, ToolResult } from '../tool.ts';

/** The call with all middleware applied, the first in the list outermost. A rejection refuses the call. */
export async function prepareCall(middleware: readonly Middleware[], request: CallRequest): Promise<PreparedCall> {
  const { tool, args, scope } = request;

  async function prepareFrom(index: number): Promise<PreparedCall> {
    const layer = middleware[index];
    if (!layer) return tool.prepare(args, scope);
    return layer.aroundPrepare?.(request, () => prepareFrom(index + 1)) ?? prepareFrom(index + 1);
  }
  const { run, ...prepared } = await prepareFrom(0);

  async function runFrom(index: number, context: ToolContext): Promise<ToolResult> {
    const layer = middleware[index];
    if (!layer) return run(context);
    const next = (changed = context): Promise<ToolResult> => runFrom(index + 1, changed);
    return layer.aroundCall ? layer.aroundCall({ ...prepared, tool, args, context }, next) : next();
  }
  return { ...prepared, run: (context) => runFrom(0, context) };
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
