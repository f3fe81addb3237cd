import { SYSTEM } from '../../../shared/protocol/names.ts';
import { OWNER } from '../../../shared/protocol/people.ts';
import { remarksOf } from '../../../shared/state/apply-process.ts';
import { fenced, inline } from '../../../shared/transcript/markdown-text.ts';
import {
  isLastAttempt,
  noticeTitle,
  type RoundCall,
  type Row,
  type SentMail,
} from '../../../shared/transcript/rows.ts';
import { screenText } from '../../../shared/transcript/screen-text.ts';
import { extendTranscript, transcriptOf } from '../../../shared/transcript/transcript.ts';
import { parseEntry } from '../../team/journal/replay.ts';
import type { StoredEntry } from '../../team/ports.ts';

/** The transcript for people. Whatever a user, model or tool wrote is fenced, so it cannot become a heading, image or tag. */
export async function* writeMarkdown(title: string, pages: AsyncIterable<StoredEntry[]>): AsyncGenerator<string> {
  const rows = await rowsOf(pages);
  yield `# ${inline(title || 'Untitled')}\n`;
  for (let start = 0; start < rows.length; start += 200)
    yield rows
      .slice(start, start + 200)
      .flatMap(blocksOf)
      .map((block) => block && `\n${block}\n`)
      .join('');
}

async function rowsOf(pages: AsyncIterable<StoredEntry[]>): Promise<Row[]> {
  const transcript = transcriptOf([]);
  let rewound = false;
  for await (const page of pages)
    for (const entry of page.map(parseEntry)) {
      // Each rewind would make all the rows again, so that is done once, at the end.
      rewound ||= entry.event.type === 'conversation.rewound';
      if (rewound) transcript.entries.push(entry);
      else extendTranscript(transcript, entry);
    }
  return (rewound ? transcriptOf(transcript.entries) : transcript).rows;
}

const address = ({ to, kind, task, status, screened }: SentMail): string =>
  `to ${inline(to)} (${[kind, task && inline(task), status === 'withdrawn' && status, screened && 'changed by a guardrail'].filter(Boolean).join(', ')})`;

/** Someone who works alone has no need to read their own name. */
const by = ({ person }: { person?: string }): string => (person && person !== OWNER.name ? ` (${inline(person)})` : '');

const callBlocks = ({ tool, status, arguments: args, output = '', images }: RoundCall): string[] => [
  `**${inline(tool)}**: ${status}`,
  fenced(args),
  fenced(tool === 'run_command' ? screenText(output) : output),
  images?.length ? `Images in the result, which only the JSON Lines export holds: ${images.length}` : '',
];

const listed = (title: string, lines: string[] = []): string[] =>
  lines.length > 0 ? [`**${title}**`, fenced(lines.join('\n'))] : [];

/** What comes with a message, beside its text. */
const enclosures = (mail: SentMail): string[] => [
  ...listed('Attached files', mail.attachments),
  ...listed('From Muster', remarksOf({ ...mail, guidance: [] })),
];

function blocksOf(row: Row): string[] {
  const heading = (words: string): string => `## ${words}\n\n${new Date(row.at).toISOString()}`;
  switch (row.type) {
    case 'message': {
      const { mail } = row;
      const text = mail.from === SYSTEM ? screenText(mail.text) : mail.text;
      return [heading(`${inline(mail.from)}${by(mail)} ${address(mail)}`), fenced(text), ...enclosures(mail)];
    }
    case 'notice':
      return [
        heading(`${row.kind === 'stage' ? 'Stage: ' : ''}${inline(noticeTitle(row))}${by(row)}`),
        fenced(row.kind === 'checked' || row.kind === 'unchecked' ? screenText(row.detail ?? '') : row.detail),
      ];
    case 'round': {
      if (isLastAttempt(row) || (!row.text && !row.error && row.calls.length === 0)) return [];
      const ending = { done: '', streaming: '', interrupted: '(interrupted)', discarded: '(failed attempt)' }[
        row.status
      ];
      const title = [inline(row.agent), ...row.sent.map(address), ending].filter(Boolean).join(' ');
      return [
        heading(title),
        fenced(row.text),
        fenced(row.error),
        ...row.sent.flatMap(enclosures),
        ...row.calls.flatMap(callBlocks),
      ];
    }
  }
}
