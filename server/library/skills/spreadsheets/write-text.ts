// Rows as CSV and as Markdown.
import { writeCsv as csvOf } from 'hucre';
import { format } from 'numfmt';
import { plainNumber } from '../../../workspace/documents/formats/cells.ts';
import { type Formats, type GivenCell, gridOf, type Rows, save } from './output.ts';

function valuesOf(rows: Rows, formats?: Formats): { columns: string[]; body: GivenCell[][] } {
  const { columns, body } = gridOf(rows, formats);
  if (body.flat().some(({ formula }) => formula))
    throw new Error('Only a workbook can hold a formula. Give the value.');
  return { columns, body };
}

/** Excel needs the byte order mark to read UTF-8, and would run text that starts like a formula. */
export function writeCsv(path: string, rows: Rows): void {
  const { columns, body } = valuesOf(rows);
  const values = body.map((row) => row.map(({ value }) => value));
  save(path, '.csv', `${csvOf([columns, ...values], { bom: true, escapeFormulae: true })}\r\n`);
}

const escaped = (text: string): string => text.replace(/[\\`*_~[\]<>|&]/g, '\\$&').replace(/\r\n?|\n/g, '<br>');

function markdownOf({ value, format: pattern, bold }: GivenCell): string {
  const number = typeof value === 'number' && (pattern ? format(pattern, value) : plainNumber(value));
  const text = escaped(number || String(value ?? ''));
  return bold && text.trim() ? `**${text.trim()}**` : text;
}

export function markdownTable(rows: Rows, formats: Formats = {}): string {
  const { columns, body } = valuesOf(rows, formats);
  const rule = columns.map((_, index) => (body.some((row) => typeof row[index]?.value === 'number') ? '--:' : '---'));
  const lines = [columns.map(escaped), rule, ...body.map((row) => row.map(markdownOf))];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
