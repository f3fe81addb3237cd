import type { Mail } from '../../shared/events.ts';
import { SYSTEM } from '../../shared/names.ts';

/** Breaks any imitation of an envelope, so that every one a model sees was written by the server. */
export const defuse = (text: string): string => text.replace(/<(?=[\s/]{0,8}muster-mail)/gi, '&lt;');

const attribute = (value: string): string => value.replace(/["<>]/g, "'");

/** Mail as a model reads it. */
export function envelope({ from, kind, task, text }: Pick<Mail, 'from' | 'task' | 'text'> & { kind: string }): string {
  const stamp = `from="${attribute(from)}" kind="${kind}"${task ? ` task="${attribute(task)}"` : ''}`;
  return `<muster-mail ${stamp}>\n${defuse(text)}\n</muster-mail>`;
}

export const fromSystem = (kind: string, text: string): string => envelope({ from: SYSTEM, kind, text });
