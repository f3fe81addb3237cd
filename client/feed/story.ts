import { LEADER, USER } from '../../shared/protocol/names.ts';
import type { NoticeRow, RoundCall, Row, SentMail } from '../../shared/transcript/rows.ts';

const callsOf = (row: Row): RoundCall[] => (row.type === 'round' ? row.calls : []);
export const mailOf = (row: Row): SentMail[] =>
  row.type === 'message' ? [row.mail] : row.type === 'round' ? row.sent : [];
const sends = (row: Row, ...kinds: SentMail['kind'][]) => mailOf(row).some(({ kind }) => kinds.includes(kind));
const tells = (row: Row, ...kinds: NoticeRow['kind'][]) => row.type === 'notice' && kinds.includes(row.kind);
const uses = (row: Row, tools: RegExp) => callsOf(row).some(({ tool }) => tools.test(tool));

const SETBACKS = ['unchecked', 'rejected', 'undecided', 'caught', 'returned'] as const;

export const KINDS = {
  Messages: (row: Row) => mailOf(row).length > 0 || (row.type === 'round' && row.agent === LEADER && row.text !== ''),
  'Messages from people': (row: Row) => mailOf(row).some(({ from }) => from === USER),
  'Tasks and results': (row: Row) => sends(row, 'task', 'result', 'failure'),
  'Questions and answers': (row: Row) => sends(row, 'question', 'answer'),
  'Checks and verdicts': (row: Row) => tells(row, 'checked', 'passed', 'cleared', ...SETBACKS),
  'Tool calls': (row: Row) => callsOf(row).length > 0,
  Edits: (row: Row) => uses(row, /^(edit|write)_file$/),
  Commands: (row: Row) => uses(row, /^run_command$/),
  Problems: (row: Row) =>
    sends(row, 'failure') ||
    callsOf(row).some(({ status }) => status === 'error' || status === 'denied' || status === 'unknown') ||
    (row.type === 'round'
      ? Boolean(row.error ?? row.warning)
      : tells(row, 'failed', 'workflow failed', 'goal blocked', 'hook blocked', 'hook failed', ...SETBACKS)),
};

export interface Filter {
  words?: string;
  agent?: string;
  kind?: keyof typeof KINDS;
}

export const narrows = (filter?: Filter): filter is Filter =>
  Boolean(filter?.words?.trim() || filter?.agent || filter?.kind);

const concerns = (row: Row, agent: string): boolean =>
  (row.type !== 'message' && row.agent === agent) || mailOf(row).some(({ from, to }) => from === agent || to === agent);

/** A row that changes is replaced, so its text can be kept by its identity. */
const texts = new WeakMap<Row, string>();

function textOf(row: Row): string {
  let text = texts.get(row);
  if (text === undefined) {
    const own =
      row.type === 'round'
        ? [row.text, row.reasoning, row.error, row.warning]
        : row.type === 'notice'
          ? [row.subject, row.detail]
          : [row.mail.text];
    const remarks = mailOf(row).flatMap((mail) => mail.remarks ?? []);
    text = [...own, ...remarks, ...callsOf(row).flatMap((call) => [call.arguments, call.output])]
      .join('\n')
      .toLowerCase();
    texts.set(row, text);
  }
  return text;
}

export const wordsOf = (filter?: Filter): string[] => filter?.words?.toLowerCase().match(/\S+/g) ?? [];

export function matching(rows: Row[], filter: Filter): Row[] {
  const { agent, kind } = filter;
  const words = wordsOf(filter);
  return rows.filter(
    (row) =>
      (!agent || concerns(row, agent)) &&
      (!kind || KINDS[kind](row)) &&
      words.every((word) => textOf(row).includes(word)),
  );
}
