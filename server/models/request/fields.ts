import { isObject } from '../../../shared/util/is-object.ts';
import type { ModelRequest } from '../../team/ports.ts';
import type { Endpoint } from '../endpoint.ts';

type Fields = Record<string, unknown>;
type ToolChoice = 'none' | 'required' | { name: string } | undefined;

/** An adapter writes these itself, and reads only one reply. */
const RESERVED = new Set(['model', 'messages', 'input', 'system', 'instructions', 'tools', 'stream', 'n']);

/** A request's optional fields, by the provider's names: the model's own, then the thinking mode's, then the role's. */
export function fieldsOf({ quirks }: Endpoint, { thinking, sampling = {}, tools }: ModelRequest): Fields {
  const fields: Fields = { ...quirks.extra, ...(thinking && quirks[thinking]) };
  for (const [name, value] of Object.entries(sampling)) {
    const renamed = Object.hasOwn(quirks.rename, name) ? quirks.rename[name] : name;
    if (renamed && name !== 'tool_choice') fields[renamed] = value;
  }
  if (tools.length === 0) fields.parallel_tool_calls = null;
  return Object.fromEntries(Object.entries(fields).filter(([name, value]) => value != null && !RESERVED.has(name)));
}

/** What goes in each tool's definition beside its name, description and schema. */
export const toolFieldsOf = ({ quirks }: Endpoint): Fields =>
  Object.fromEntries(Object.entries(quirks.toolExtra).filter(([, value]) => value !== null));

/** A call is forced only in the round that opens a turn. Forced in every round, the agent could never finish. */
export function toolChoiceOf({ quirks }: Endpoint, { sampling, thinking, messages, tools }: ModelRequest): ToolChoice {
  const choice = sampling?.tool_choice;
  if (!choice || choice === 'auto' || tools.length === 0) return undefined;
  if (choice === 'none') return choice;
  const opensTurn = messages.at(-1)?.role === 'user' && messages.at(-2)?.role !== 'tool';
  const mayForce = quirks.forcesTools === 'always' || (quirks.forcesTools === 'when-fast' && thinking === 'fast');
  if (!opensTurn || !mayForce) return undefined;
  if (choice === 'required' || choice === 'any') return 'required';
  const named = isObject(choice) ? (isObject(choice.function) ? choice.function : choice).name : choice;
  const tool = tools.find(({ name }) => name === named);
  return tool && { name: tool.name };
}

/** Providers take 64 characters, and the end of a key is what tells agents apart. */
export const cacheKeyOf = ({ quirks }: Endpoint, { cacheKey }: ModelRequest): string | undefined =>
  quirks.cache === 'key' ? cacheKey?.slice(-64).toWellFormed() : undefined;
