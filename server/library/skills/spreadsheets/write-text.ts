// Rows as CSV and as Markdown.
import { writeCsv as csvOf } from 'hucre';
import { format } from 'numfmt';
import { plainNumber } from '../../../workspace/documents/formats/cells.ts';
import { type Formats, gridOf, isFormula, type Rows, save } from './output.ts';
import type { Value } from './rows.ts';

function valuesOf(rows: Rows, formats?: Formats): { columns: string[]; body: Value[][] } {
  const { columns, body } = gridOf(rows, formats);
  if (body.flat().some(isFormula)) throw new Error('Only a workbook can hold a formula. Give the value.');
  return { columns, body: body as Value[][] };
}

/** Excel needs the byte order mark to read UTF-8, and would run text that starts like a formula. */
export function writeCsv(path: string, rows: Rows): void {
  const { columns, body } = valuesOf(rows);
  save(path, '.csv', `${csvOf([columns, ...body], { bom: true, escapeFormulae: true })}\r\n`);
}

const escaped = (text: string): string => text.replace(/[\\`*_~[\]<>|&]/g, '\\$&').replace(/\r\n?|\n/g, '<br>');

export function markdownTable(rows: Rows, formats: Formats = {}): string {
  const { columns, body } = valuesOf(rows, formats);
  function shown(value: Value, index: number): string {
    if (typeof value !== 'number') return String(value ?? '');
    const pattern = formats[`${columns[index]}`];
    return pattern ? format(pattern, value) : plainNumber(value);
  }
  const rule = columns.map((_, index) => (body.some((row) => typeof row[index] === 'number') ? '--:' : '---'));
  const lines = [columns.map(escaped), rule, ...body.map((row) => row.map(shown).map(escaped))];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
