import type { EventOf } from '../protocol/events.ts';
import type { Call } from '../protocol/records.ts';
import { isObject } from '../util/is-object.ts';
import { tryParseJson } from '../util/unless-fails.ts';

/** Undefined unless the model wrote a JSON object. */
export function argumentsOf(call: Pick<Call, 'arguments'>): Record<string, unknown> | undefined {
  const args = tryParseJson(call.arguments);
  return isObject(args) ? args : undefined;
}

/** What a call is about, such as its command, path or recipient. Empty if its arguments do not say. */
export function subjectOf(call: Pick<Call, 'arguments'>): string {
  const { command, url, query, pattern, path, to, member, name, action } = argumentsOf(call) ?? {};
  const subject = command ?? url ?? query ?? pattern ?? path ?? to ?? member ?? name ?? action;
  return typeof subject === 'string' ? subject : '';
}

/** What a round says, without the markup of any calls that its model wrote as text. */
export const wordsOf = ({ text, callsInText }: EventOf<'round.finished'>): string => (callsInText ? '' : text);
