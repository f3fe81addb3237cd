import { SYSTEM } from '../../../shared/protocol/names.ts';
import type { Mail } from '../../../shared/protocol/records.ts';
import { type Remarked, remarksOf } from '../../../shared/state/apply-process.ts';

/** Escapes any imitation of an envelope, so that every one a model sees was written by the server. */
export const defuse = (text: string): string => text.replace(/<(?=[\s/]{0,8}muster-mail)/gi, '&lt;');

const attribute = (value: string): string => value.replace(/["<>]/g, "'");

/** What follows the text of mail that comes with files. */
export const listOfFiles = (paths?: string[]): string => (paths ? `\n\nAttached files:\n${paths.join('\n')}` : '');

type Enveloped = Pick<Mail, 'from' | 'task' | 'text' | 'filled' | 'files' | 'attachments'> &
  Remarked & {
    kind: string;
    message?: string;
  };

/** Mail as a model reads it. Remarks follow in an envelope of their own, since they are not the sender's words. */
export function envelope(mail: Enveloped): string {
  const { message, from, kind, task } = mail;
  const text = mail.filled ?? mail.text;
  const remarks = remarksOf(mail).join('\n');
  // A task's files are in its filled text, unless it was stopped first or is repeated after a compaction.
  const paths = mail.attachments ?? (mail.filled === undefined ? mail.files : undefined);
  const stamp = Object.entries({ from, kind, task, id: kind === 'question' && message })
    .flatMap(([name, value]) => (value ? `${name}="${attribute(value)}"` : []))
    .join(' ');
  const sealed = `<muster-mail ${stamp}>\n${defuse(text + listOfFiles(paths))}\n</muster-mail>`;
  return remarks ? `${sealed}\n${envelope({ from: SYSTEM, kind: 'notice', task, text: remarks })}` : sealed;
}

export const fromSystem = (kind: string, text: string): string => envelope({ from: SYSTEM, kind, text });

/** `text` without the server's envelopes of one kind. */
export const withoutEnvelopes = (text: string, kind: 'git' | 'memory'): string =>
  text.replace(new RegExp(`<muster-mail from="system" kind="${kind}">.*?</muster-mail>\n?`, 'gs'), '');
