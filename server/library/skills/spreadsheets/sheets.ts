// A workbook or a CSV file as grids of cells.
import { readFileSync } from 'node:fs';
import { type CellValue, parseCsv, type Sheet } from 'hucre';
import { containerOf, DAMAGED, Unreadable } from '../../../workspace/documents/document.ts';
import { CODE_FORMAT, numberFormatter, textOfDate } from '../../../workspace/documents/formats/cells.ts';
import { readWorkbook } from '../../../workspace/documents/formats/whole-workbook.ts';
import { requireEncoding } from '../../../workspace/files/text/encodings.ts';
import { decode } from '../../../workspace/files/text/text-files.ts';
import { calculate } from './formulas.ts';
import { quoted, type Value } from './rows.ts';

export interface FileOptions {
  delimiter?: string;
  encoding?: string;
}

export interface Grid {
  /** A CSV file has no name for its sheet, and a workbook has no delimiter. */
  name?: string;
  delimiter?: string;
  hidden?: boolean;
  /** The rows with content that a filter or a person has hidden. They count from 1. */
  hiddenRows?: number[];
  cells: Value[][];
}

/** The comma is last, since it is also in numbers and prose. */
const DELIMITERS = ['\t', ';', '|', ','];
export const SAMPLE_ROWS = 50;
const NAMED_ROWS = 10;

/** The larger wins a tie. */
export function commonest(numbers: readonly number[]): { value: number; count: number } {
  const counts = numbers.map((value) => ({ value, count: numbers.filter((other) => other === value).length }));
  return counts.sort((a, b) => b.count - a.count || b.value - a.value)[0] ?? { value: 0, count: 0 };
}

/** The one that splits most rows alike. The library's own guess goes by the first line, which may be a title. */
function delimiterOf(text: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const rows = parseCsv(text.slice(0, 100_000), { delimiter, maxRows: SAMPLE_ROWS });
    return commonest(rows.map(({ length }) => length).filter((width) => width > 1)).count;
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ',';
}

function csvGrid(path: string, bytes: Buffer, options: FileOptions): Grid {
  const text = decode(bytes, options.encoding && requireEncoding(options.encoding))?.text;
  if (text === undefined) throw new Error(`${path} is neither a workbook nor text.`);
  if (/^\s*<[!?a-z]/i.test(text)) throw new Error(`${path} holds HTML or XML, and is neither a workbook nor CSV.`);
  const [, declared] = /^"?sep=(.)"?[\r\n]/i.exec(text) ?? [];
  const delimiter = options.delimiter ?? declared ?? delimiterOf(text);
  // A quote that is never closed swallows the rest of the file, and with it this last line.
  const rows = parseCsv(`${text}\n\0`, { delimiter }) as string[][];
  if (rows.pop()?.join() !== '\0') throw new Error(`${path} has a quote in row ${rows.length + 1} that is not closed.`);
  if (declared) rows[0] = [];
  return { delimiter, cells: rows.map((row) => row.map((cell) => cell.replace(/\r\n?/g, '\n') || null)) };
}

function valueOfCell(value: CellValue, pattern = ''): Value {
  if (value instanceof Date) return textOfDate(value);
  return typeof value === 'number' && CODE_FORMAT.test(pattern) ? numberFormatter(pattern, false)(value) : value;
}

function sheetGrid({ name, hidden, veryHidden, rows, cells: details, merges = [], rowDefs }: Sheet): Grid {
  const cells = rows.map((values, row) =>
    values.map((value, column) => valueOfCell(value, details?.get(`${row},${column}`)?.style?.numFmt)),
  );
  // A label that is merged down several rows belongs to each. A number must count only once.
  for (const { startRow, endRow, startCol } of merges) {
    const label = cells[startRow]?.[startCol];
    if (typeof label === 'string') for (const row of cells.slice(startRow, endRow + 1)) row[startCol] = label;
  }
  const hiddenRows = cells.flatMap((values, row) =>
    rowDefs?.get(row)?.hidden && values.some((value) => value !== null) ? row + 1 : [],
  );
  return { name, hidden: hidden || veryHidden, hiddenRows, cells };
}

/** Libraries write formulas without calculating them, and leave nothing or 0 as each result. */
async function fillInResults(sheets: Sheet[]): Promise<void> {
  const formulas = sheets.flatMap(({ cells }) => [...(cells?.values() ?? [])].filter(({ formula }) => formula));
  if (formulas.length === 0 || formulas.some(({ value, formulaResult }) => formulaResult ?? value)) return;
  for (const { sheet, row, column, value } of await calculate(sheets)) sheet.rows[row]?.splice(column, 1, value);
}

export async function readGrids(path: string, options: FileOptions = {}): Promise<Grid[]> {
  const bytes = readFileSync(path);
  if (!containerOf(bytes)) return [csvGrid(path, bytes, options)];
  const sheets = await readWorkbook(bytes, { readStyles: true }).catch((error: unknown) => {
    const cause = error instanceof Unreadable ? error.message : `it is no workbook, or ${DAMAGED}`;
    throw new Error(`${path} cannot be read: ${cause}`);
  });
  await fillInResults(sheets);
  return sheets.map(sheetGrid);
}

/** Such as: 12 (rows 3, 4, 7, …) */
export const countRows = (numbers: readonly number[]): string =>
  `${numbers.length} (${numbers.length > 1 ? 'rows' : 'row'} ${numbers.slice(0, NAMED_ROWS).join(', ')}${numbers.length > NAMED_ROWS ? ', …' : ''})`;

/** Each sheet's rows by its name, as they are. It prints what a person would not see. */
export async function readSheets(path: string, options?: FileOptions): Promise<Record<string, Value[][]>> {
  const grids = await readGrids(path, options);
  for (const { name, hidden, hiddenRows = [] } of grids) {
    const source = `${path}, sheet ${quoted([name])}`;
    if (hidden) console.log(`${source}: Included, but the whole sheet is hidden.`);
    else if (hiddenRows.length > 0) console.log(`${source}: Included, but hidden: ${countRows(hiddenRows)}.`);
  }
  return Object.fromEntries(grids.map(({ name = 'Sheet1', cells }) => [name, cells]));
}
