// A sheet or CSV file as rows with named columns. It prints what it made of the file, for the agent to check.
import { colToLetter } from 'hucre';
import { messageOf } from '../../../../shared/util/text.ts';
import { type Choices, type Column, convertColumns } from './columns.ts';
import { ISO_DATE, quoted, type Row, requireColumns, type Value } from './rows.ts';
import { commonest, countRows, type FileOptions, type Grid, readGrids, SAMPLE_ROWS } from './sheets.ts';

interface Options extends FileOptions, Choices {
  sheet?: string;
  /** Counts from 1. */
  headerRow?: number;
  /** Columns to leave as they are written. */
  text?: string[];
  /** Leaves out the rows that are hidden. They count by default, as they do in Excel's SUM. */
  visibleOnly?: boolean;
}

/** A row that is not empty, with its number in the sheet. */
interface Line {
  number: number;
  cells: Value[];
}

const TOTAL = /^((grand |sub-?)?totals?|sum|summe|gesamt\p{L}*|totale|totaal|итого|[合总總小][计計])(?!\p{L})/iu;
const EXAMPLES = 3;

const trimmed = (value: Value): Value => (typeof value === 'string' ? value.trim().normalize() || null : value);
const widthOf = ({ cells }: Line): number => cells.filter((cell) => cell !== null).length;

/** The first row that is as full as most are. Titles above it are shorter. */
function findHeader(lines: readonly Line[]): Line | undefined {
  const widths = lines.slice(0, SAMPLE_ROWS).map(widthOf);
  const usual = commonest(widths.filter((width) => width > 1)).value;
  // The header over a column of row labels is often empty.
  const lacksCorner = (line: Line): boolean => line.cells[0] === null && widthOf(line) === usual - 1;
  return lines.find((line) => widthOf(line) >= usual || lacksCorner(line));
}

/** A column without a header is named by its letter, and a repeated header gets a number. */
function columnsOf(header: Line, body: readonly Line[]): Column[] {
  const width = body.reduce((most, { cells }) => Math.max(most, cells.length), header.cells.length);
  const columns: Column[] = [];
  for (let index = 0; index < width; index++) {
    const values = body.map(({ cells }) => cells[index] ?? null);
    const title = header.cells[index] ?? null;
    if (title === null && values.every((value) => value === null)) continue;
    const base = String(title ?? colToLetter(index)).replace(/\s+/g, ' ');
    let name = base;
    for (let count = 2; columns.some((column) => column.name === name); count++) name = `${base} ${count}`;
    columns.push({ name, values });
  }
  return columns;
}

function typeOf(value: Value): string {
  if (typeof value !== 'string') return value === null ? 'empty' : typeof value;
  return ISO_DATE.test(value) ? 'date' : 'text';
}

/** Such as: "Units": 40 number, 1 empty, 1 text (row 7: "ten") */
function describe({ name, values }: Column, body: readonly Line[]): string {
  const types = values.map(typeOf);
  const parts = [...new Set(types)].map((type, _, all) => {
    const indexes = types.flatMap((each, index) => (each === type ? index : []));
    const isStray = type === 'text' && (all.includes('number') || all.includes('date'));
    const examples = indexes
      .slice(0, EXAMPLES)
      .map((index) => `row ${body[index]?.number}: ${quoted([values[index]])}`);
    return `${indexes.length} ${type}${isStray ? ` (${examples.join(', ')})` : ''}`;
  });
  return `  ${quoted([name])}: ${parts.join(', ')}`;
}

/** Rows that would spoil a sum. Only the agent can tell whether they belong. */
function warningsOf(header: Line, body: readonly Line[]): string[] {
  const isOdd = (line: Line): boolean =>
    TOTAL.test(String(line.cells.find((cell) => cell !== null))) ||
    (widthOf(line) === 1 && widthOf(header) > 2) ||
    line.cells.every((cell, index) => cell === header.cells[index]);
  const odd = body.filter(isOdd);
  const examples = odd.slice(0, EXAMPLES).map(({ number, cells }) => `    row ${number}: ${quoted(cells)}`);
  return odd.length > 0 ? [`  Included, but perhaps a total, a note or a header (${odd.length}):`, ...examples] : [];
}

function noteOnHidden(numbers: readonly number[], { visibleOnly }: Options): string[] {
  if (numbers.length === 0) return [];
  if (visibleOnly) return [`  Left out, as hidden: ${countRows(numbers)}.`];
  return [
    `  Included, but hidden: ${countRows(numbers)}. The user does not see them, so say whether your figures count them. { visibleOnly: true } leaves them out.`,
  ];
}

function tableOf({ cells, delimiter, hiddenRows = [] }: Grid, options: Options): { rows: Row[]; report: string } {
  const lines = cells.map((row, index) => ({ number: index + 1, cells: row.map(trimmed) })).filter(widthOf);
  const header = options.headerRow ? lines.find(({ number }) => number === options.headerRow) : findHeader(lines);
  if (!header) throw new Error(options.headerRow ? `Row ${options.headerRow} is empty.` : 'It is empty.');
  if (!options.headerRow && !header.cells.some((cell) => /\p{L}/u.test(String(cell ?? ''))))
    throw new Error(
      `Row ${header.number} does not look like a header. Pass headerRow or delimiter, or use readSheets.`,
    );
  const hidden = hiddenRows.filter((number) => number > header.number);
  const leftOut = new Set(options.visibleOnly ? hidden : []);
  const body = lines.filter(({ number }) => number > header.number && !leftOut.has(number));
  const tooLong = delimiter && body.find((line) => line.cells.slice(header.cells.length).some((cell) => cell !== null));
  if (tooLong)
    throw new Error(
      `Row ${tooLong.number} has more cells than the header in row ${header.number}: ${quoted(tooLong.cells)}. Pass headerRow or delimiter, or use readSheets.`,
    );

  const columns = columnsOf(header, body);
  const { text = [] } = options;
  requireColumns(
    text,
    columns.map(({ name }) => name),
  );
  convertColumns(
    columns.filter(({ name }) => !text.includes(name)),
    options,
    delimiter,
  );
  const rows = body.map((_, index) =>
    Object.fromEntries(columns.map(({ name, values }) => [name, values[index] ?? null])),
  );
  const heading = `${rows.length} rows under the header in row ${header.number}`;
  const notes = [...warningsOf(header, body), ...noteOnHidden(hidden, options)];
  return { rows, report: [heading, ...columns.map((column) => describe(column, body)), ...notes].join('\n') };
}

export async function readTable(path: string, options: Options = {}): Promise<Row[]> {
  const grids = await readGrids(path, options);
  const names = quoted(grids.flatMap(({ name }) => name ?? []));
  const grid = grids.find(({ name, hidden }) => (options.sheet === undefined ? !hidden : name === options.sheet));
  if (!grid) throw new Error(`${path} has no sheet ${quoted([options.sheet])}. Its sheets: ${names || 'none'}.`);
  const others = grids.length > 1 && options.sheet === undefined ? ` (of ${names})` : '';
  const source = grid.name ? `${path}, sheet ${quoted([grid.name])}${others}` : path;
  try {
    const { rows, report } = tableOf(grid, options);
    console.log(`${source}: ${report}`);
    return rows;
  } catch (error) {
    throw new Error(`${source}: ${messageOf(error)}`);
  }
}
