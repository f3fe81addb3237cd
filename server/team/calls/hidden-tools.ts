// A hidden tool is in no request. A model reaches it through a tool that `forwards`, so the request's list of tools, and
// with it the provider's cache, stays as it is. All that comes after the model sees a call of the hidden tool itself.
import { argumentsOf } from '../../../shared/state/call-subject.ts';
import type { Equipment, ModelCall } from '../ports.ts';
import { repairCall, toolMeant } from './repair.ts';

/** The call of a hidden tool that `call` stands for, or else `call` itself. */
export function unwrapCall({ tools }: Equipment, call: ModelCall): ModelCall {
  if (!tools.some(({ name, forwards }) => forwards && name === call.tool)) return call;
  // Some models put the arguments beside the name.
  const { name, arguments: args, ...beside } = argumentsOf(call) ?? {};
  const hidden = tools.filter((tool) => tool.hidden);
  const tool = toolMeant(hidden, String(name));
  if (!tool) return call;
  return repairCall([tool], { ...call, tool: tool.name, arguments: JSON.stringify(args ?? beside), via: call.tool });
}

/** A call as its model made it. */
export const wrapCall = ({ providerId, tool, arguments: args, via }: ModelCall): ModelCall =>
  via
    ? { providerId, tool: via, arguments: `{"name":${JSON.stringify(tool)},"arguments":${args}}` }
    : { providerId, tool, arguments: args };
