// Every reply of a model passes through here before guardrails, permissions or the journal see its calls.
import type { ModelReply, ModelRequest } from '../ports.ts';
import { repairCall } from './repair.ts';
import { callsInText } from './text-calls.ts';

export interface MeantReply extends ModelReply {
  /** Its text was nothing but these calls. */
  callsInText?: true;
  /** Its text may have been meant as a call, so it is neither run nor taken as the agent's answer. */
  unclear?: boolean;
}

/** The reply as its model meant it. `round` makes the ids of any calls that it wrote as text. */
export function asMeant(
  request: ModelRequest,
  reply: ModelReply,
  written: { text: string; reasoning: string },
  round = 0,
): MeantReply {
  const found = reply.calls.length > 0 ? undefined : callsInText(written, request);
  if (found === 'unclear') return { ...reply, unclear: true };
  const given = found?.map((call, index) => ({ providerId: `call_r${round}_${index}`, ...call })) ?? reply.calls;
  const calls = given.map((call) => repairCall(request.tools, call));
  // The provider's copy of the reply would show the model its slip again.
  return found ? { ...reply, calls, callsInText: true, replay: undefined } : { ...reply, calls };
}
