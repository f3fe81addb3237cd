import type { TeamEvent } from '../../../shared/protocol/events.ts';
import { headline } from '../../../shared/util/text.ts';

/** What people and agents said, and titles. Tool output is mostly the workspace's own files, and is left out. */
export function searchableText(json: string): string | undefined {
  let event: TeamEvent;
  try {
    event = JSON.parse(json);
  } catch {
    return undefined; // One damaged event must not end every search.
  }
  const said =
    (event.type === 'message.queued' && event.round === undefined) ||
    event.type === 'message.edited' ||
    (event.type === 'round.finished' && !event.discarded);
  const text = said
    ? (event as { text: string }).text
    : event.type === 'conversation.renamed'
      ? event.title
      : undefined;
  return text?.replaceAll('\0', ' ');
}

/** One form for all letter cases, made here because databases disagree about cases and refuse half a character. */
export const fold = (text: string): string =>
  text
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replaceAll('i\u0307', 'i')
    .replace(/\p{Surrogate}/gu, '\uFFFD');

export const likePattern = (word: string): string => `%${word.replace(/[%_\\]/g, '\\$&')}%`;

export function excerpt(text: string, [word = '']: string[]): string {
  const start = Math.max(fold(text).indexOf(word) - 50, 0);
  return (start > 0 ? '…' : '') + headline(text.slice(start).replace(/^[\uDC00-\uDFFF]/, ''), 200);
}
