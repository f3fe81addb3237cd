import type { TeamEvent } from '../../../shared/protocol/events.ts';
import { RECORD_FINDING } from '../../../shared/protocol/names.ts';
import type { Call } from '../../../shared/protocol/records.ts';
import { argumentsOf } from '../../../shared/state/call-subject.ts';
import { headline } from '../../../shared/util/text.ts';
import { tryParseJson } from '../../../shared/util/unless-fails.ts';

/** What people and agents said, findings, and titles. Tool output is mostly the workspace's own files, and is left out. */
export function searchableText(json: string): string | undefined {
  // One damaged event must not end every search.
  const event = tryParseJson(json) as TeamEvent | undefined;
  return event && textOf(event)?.replaceAll('\0', ' ');
}

function textOf(event: TeamEvent): string | undefined {
  // A message with a `round` repeats that round's text.
  if (event.type === 'message.queued' && event.round === undefined) return event.text;
  if (event.type === 'round.finished' && !event.discarded)
    return [event.text, ...event.calls.flatMap(findingIn)].filter(Boolean).join('\n');
  if (event.type === 'message.edited') return event.text;
  return event.type === 'conversation.renamed' ? event.title : undefined;
}

function findingIn(call: Call): string[] {
  if (call.tool !== RECORD_FINDING) return [];
  const { title, status, evidence } = argumentsOf(call) ?? {};
  const isWhole = [title, status, evidence].every((field) => typeof field === 'string');
  return isWhole ? [`Finding (${status}): ${title}. ${evidence}`] : [];
}

/** Done here because the databases fold case differently, and refuse unpaired surrogates. */
export const foldCase = (text: string): string =>
  text
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replaceAll('i\u0307', 'i')
    .replace(/\p{Surrogate}/gu, '\uFFFD');

export const likePattern = (word: string): string => `%${word.replace(/[%_\\]/g, '\\$&')}%`;

export function excerpt(text: string, [word = '']: string[], length = 200): string {
  const start = Math.max(foldCase(text).indexOf(word) - length / 4, 0);
  return (start > 0 ? '…' : '') + headline(text.slice(start).replace(/^[\uDC00-\uDFFF]/, ''), length);
}
