import type { Call } from '../protocol/records.ts';

/** What a call is about, such as its command, path or recipient. Empty if its arguments do not say. */
export function subjectOf(call: Pick<Call, 'arguments'>): string {
  try {
    const { command, url, query, pattern, path, to, member, name, action } = JSON.parse(call.arguments);
    const subject = command ?? url ?? query ?? pattern ?? path ?? to ?? member ?? name ?? action;
    return typeof subject === 'string' ? subject : '';
  } catch {
    return '';
  }
}
