import { SYSTEM } from '../../shared/names.ts';
import type { Mail } from '../../shared/records.ts';

/** Breaks any imitation of an envelope, so that every one a model sees was written by the server. */
export const defuse = (text: string): string => text.replace(/<(?=[\s/]{0,8}muster-mail)/gi, '&lt;');

const attribute = (value: string): string => value.replace(/["<>]/g, "'");

/** Mail as a model reads it. */
export function envelope({
  from,
  kind,
  task,
  text,
  attachments,
}: Pick<Mail, 'from' | 'task' | 'text' | 'attachments'> & { kind: string }): string {
  const files = attachments ? `\n\nAttached files:\n${attachments.join('\n')}` : '';
  const stamp = `from="${attribute(from)}" kind="${kind}"${task ? ` task="${attribute(task)}"` : ''}`;
  return `<muster-mail ${stamp}>\n${defuse(text + files)}\n</muster-mail>`;
}

export const fromSystem = (kind: string, text: string): string => envelope({ from: SYSTEM, kind, text });
