// Workbooks in .xls and .ods, which are read whole.
import type { CellValue } from 'hucre';
import { columnName } from '../../../../shared/util/column-name.ts';
import type { Document } from '../document.ts';
import { closingLines, plainNumber, rowLine, textOfDate } from './cells.ts';
import { readWorkbook } from './whole-workbook.ts';

function textOf(value: CellValue): string {
  if (value instanceof Date) return textOfDate(value);
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  return typeof value === 'number' ? plainNumber(value) : (value ?? '');
}

export async function openOtherWorkbook(bytes: Buffer): Promise<Document> {
  const sheets = await readWorkbook(bytes);
  return {
    kind: 'A workbook',
    unit: 'sheet',
    count: sheets.length,
    sheets: sheets.map(({ name, hidden = false }) => ({ name, hidden })),
    async *lines(page, from) {
      const { rows = [], merges = [], rowDefs } = sheets[page - 1] ?? {};
      for (let number = from; number <= rows.length; number++) {
        const line = rowLine(number, rows[number - 1]?.map(textOf) ?? [], rowDefs?.get(number - 1)?.hidden);
        if (line) yield line;
      }
      const nameOf = (row: number, column: number): string => `${columnName(column)}${row + 1}`;
      const merged = merges.map(
        (each) => `${nameOf(each.startRow, each.startCol)}:${nameOf(each.endRow, each.endCol)}`,
      );
      yield* closingLines(rows.length, merged, [], from);
    },
  };
}
