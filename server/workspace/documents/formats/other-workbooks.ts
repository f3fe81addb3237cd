// Workbooks in .xls and .ods, which are read whole.
import { type CellValue, read } from 'hucre';
import { type Document, LOCKED, Unreadable } from '../document.ts';
import { closingLines, columnName, plainNumber, rowLine, textOfDate } from './cells.ts';

/** An encrypted .xls has a FILEPASS record right after the record that begins it. */
const ENCRYPTED_XLS = /\t\cH\cP\0\0\cF\cE\0.{12}(\x86\0\0\0)?\/\0/s;

function textOf(value: CellValue): string {
  if (value instanceof Date) return textOfDate(value);
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  return typeof value === 'number' ? plainNumber(value) : (value ?? '');
}

export async function openOtherWorkbook(bytes: Buffer): Promise<Document> {
  if (ENCRYPTED_XLS.test(bytes.toString('latin1'))) throw new Unreadable(LOCKED);
  const { sheets } = await read(bytes).catch((error: Error) => {
    const isEarly = error.message.includes('Unsupported XLS version');
    throw isEarly ? new Unreadable('it is in an early format of Excel. Save it as .xlsx or PDF.') : error;
  });
  return {
    kind: 'A workbook',
    unit: 'sheet',
    count: sheets.length,
    sheets: sheets.map(({ name, hidden = false }) => ({ name, hidden })),
    async *lines(page, from) {
      const { rows = [], merges = [] } = sheets[page - 1] ?? {};
      for (let number = from; number <= rows.length; number++) {
        const line = rowLine(number, rows[number - 1]?.map(textOf) ?? []);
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
