// Rows as an Excel file. Formulas are stored with their results, which is all that previews and other programs show.
import { readFileSync } from 'node:fs';
import { type Cell, type CellStyle, colToLetter, type SheetImage, type WriteSheet, writeXlsx } from 'hucre';
import { imageSize } from 'image-size';
import { format } from 'numfmt';
import { calculate } from './formulas.ts';
import { type Formats, type GivenCell, type GivenRow, gridOf, type Rows, save } from './output.ts';
import { ISO_DATE, isoDate, quoted } from './rows.ts';

interface SheetSource {
  name: string;
  rows: Rows;
  /** A last row, in bold, which sorting and filtering leave in its place. */
  total?: GivenRow;
  formats?: Formats;
  /** The path of a PNG file to show beside the rows. */
  image?: string;
}

type Sheet = WriteSheet & Required<Pick<WriteSheet, 'rows' | 'cells'>>;

const BOLD = { name: 'Calibri', size: 11, bold: true };
const HEADER: CellStyle = {
  font: { ...BOLD, color: { rgb: 'FFFFFF' } },
  fill: { type: 'pattern', pattern: 'solid', fgColor: { rgb: '1F3A5F' } },
};
/** In characters. The margin leaves room for the filter's button. */
const WIDTH = { margin: 4, most: 60 };
/** A cell's usual size in pixels, and how many of them an image is wide. */
const CELL = { width: 64, height: 20 };
const IMAGE_COLUMNS = 10;
const LINE_POINTS = 15;
/** Excel's tallest row is 409 points. */
const MAX_LINES = 27;
/** The indent keeps text away from the numbers to its left. */
const LEFT = { horizontal: 'left', indent: 1 } as const;
const MAX_TEXT = 32_767;
/** Of each sheet. */
const RESULTS_SHOWN = 20;
/** Excel knows the functions that it gained after 2007 only by a prefix. */
const NEWER_FUNCTION =
  /(?<![\w.])(?=(XLOOKUP|XMATCH|IFS|IFNA|SWITCH|XOR|MAXIFS|MINIFS|CONCAT|TEXTJOIN|TEXTBEFORE|TEXTAFTER|DAYS|ISOWEEKNUM|NUMBERVALUE|UNIQUE|(?!ERROR|NETWORKDAYS|WORKDAY)[A-Z]+(\.[A-Z\d]+)+)\()/gi;
const QUOTED = /("[^"]*"|'[^']*')/;
/** A range beside an operator, as in SUM(B2:B9*2). Excel takes only one cell of it, unless it is in an array formula. */
const RANGE_OPERAND = /[-+*/^&=<>]\s*([\w.]*!)?[$\w]+:|:[$\w]+\s*[-+*/^&=<>]/;

function formulaCell(formula: string): Partial<Cell> {
  // The parts at odd indexes are in quotes.
  const parts = formula.replace(/^=/, '').split(QUOTED);
  const code = parts.filter((_, index) => index % 2 === 0).join('');
  // The engine forgives this, and Excel calls the whole file damaged.
  if (code.split('(').length !== code.split(')').length) throw new Error(`The brackets of ${formula} do not match.`);
  return {
    formula: parts.map((part, index) => (index % 2 ? part : part.replace(NEWER_FUNCTION, '_xlfn.'))).join(''),
    formulaType: RANGE_OPERAND.test(code) ? 'array' : undefined,
  };
}

function imageAt(path: string, col: number): SheetImage {
  const data = readFileSync(path);
  const { type, width = 1, height = 1 } = imageSize(data);
  if (type !== 'png') throw new Error(`${path} must be a PNG image.`);
  const rows = Math.round((IMAGE_COLUMNS * CELL.width * height) / width / CELL.height);
  return { data, type, anchor: { from: { row: 1, col }, to: { row: 1 + rows, col: col + IMAGE_COLUMNS } } };
}

/** Nothing for other text. Excel has no days before 1900, and JavaScript takes 30 February for a day in March. */
function dateIn(text: string): Date | undefined {
  const date = ISO_DATE.test(text) ? new Date(`${text.replace(' ', 'T')}Z`) : undefined;
  return date && date.getUTCFullYear() > 1900 && isoDate(date) === text.replace(' 00:00:00', '') ? date : undefined;
}

function textCell(text: string, numFmt?: string): Partial<Cell> {
  if (text.length > MAX_TEXT) throw new Error(`"${text.slice(0, 40)}…" is over Excel's ${MAX_TEXT} characters.`);
  // Excel reads _x0041_ as the code of a character, and the library would store the text #N/A as that error.
  const value = text.replace(/_(?=x[\da-f]{4}_)/gi, '_x005F_');
  const wrapText = text.includes('\n') || text.length > WIDTH.most;
  return {
    value,
    style: { numFmt, alignment: { ...LEFT, wrapText } },
    ...(text.startsWith('#') && { richText: [{ text: value }] }),
  };
}

function cellOf({ value: given, formula, format: numFmt }: GivenCell): Partial<Cell> {
  if (formula) return { ...formulaCell(formula), style: { numFmt } };
  // Without a format, Excel shows a long number as 4.00638E+12.
  if (typeof given !== 'string')
    return { value: given, style: { numFmt: numFmt ?? (Number(given) >= 1e11 ? '0' : undefined) } };
  const date = numFmt !== '@' && dateIn(given);
  if (!date) return textCell(given, numFmt);
  const iso = given.includes(':') ? 'yyyy-mm-dd hh:mm:ss' : 'yyyy-mm-dd';
  return { value: date, style: { numFmt: numFmt ?? iso, alignment: LEFT } };
}

const inBold = (cell: Partial<Cell>): Partial<Cell> => ({ ...cell, style: { ...cell.style, font: BOLD } });

/** Not every program makes a row as tall as its wrapped text. */
function linesOf({ value }: Partial<Cell>): number {
  const lines = typeof value === 'string' ? value.split('\n') : [''];
  return lines.reduce((count, { length }) => count + (Math.ceil(length / WIDTH.most) || 1), 0);
}

function sheetOf({ name, rows, total, formats, image }: SheetSource): Sheet {
  const { columns, body } = gridOf(total ? [...rows, total] : rows, formats);
  const header = columns.map((title, column): Partial<Cell> => {
    const isNumeric = body.some((row) => typeof row[column]?.value === 'number' || row[column]?.formula);
    return { ...textCell(title), style: { ...HEADER, alignment: isNumeric ? { horizontal: 'right' } : LEFT } };
  });
  const below = body.map((row, index) =>
    row.map((given) => (given.bold || index === rows.length ? inBold(cellOf(given)) : cellOf(given))),
  );
  const grid = [header, ...below];
  return {
    name,
    rows: grid.map((cells) => cells.map(({ value = null }) => value)),
    cells: new Map(grid.flatMap((cells, row) => cells.map((cell, column) => [`${row},${column}`, cell] as const))),
    rowDefs: new Map(
      grid.map((cells, row) => [row, { height: LINE_POINTS * Math.min(Math.max(...cells.map(linesOf)), MAX_LINES) }]),
    ),
    freezePane: { rows: 1 },
    autoFilter: { range: `A1:${colToLetter(columns.length - 1)}${1 + rows.length}` },
    pageSetup: { fitToPage: true, fitToWidth: 1, fitToHeight: 0 },
    images: image ? [imageAt(image, columns.length + 1)] : undefined,
  };
}

/** Wide enough for each cell as it is shown, since Excel shows #### for a number that does not fit. */
function columnsOf({ cells }: Sheet): Sheet['columns'] {
  const widths: number[] = [];
  for (const [place, { value, formulaResult, style }] of cells) {
    const column = Number(place.split(',')[1]);
    const content = formulaResult ?? value;
    const shown =
      typeof content === 'string' ? content : format(style?.numFmt ?? 'General', content, { throws: false });
    // Chinese and similar characters are twice as wide.
    widths[column] = Math.max(widths[column] ?? 0, shown.replace(/[\u2e80-\uffef]/g, '__').length);
  }
  return widths.map((width) => ({ width: Math.min(width, WIDTH.most) + WIDTH.margin }));
}

export async function writeWorkbook(path: string, sources: readonly SheetSource[]): Promise<void> {
  if (!Array.isArray(sources) || !sources[0]?.rows)
    throw new Error("Give a path and a list of sheets: [{ name: 'Sales', rows }].");
  const sheets = sources.map(sheetOf);
  const results = (await calculate(sheets)).map(({ sheet, row, column, value, isError, spills }) => {
    const cell = sheet.cells.get(`${row},${column}`) ?? {};
    const reference = `${colToLetter(column)}${row + 1}`;
    const name = `${sheet.name}!${reference} =${cell.formula}`;
    if (isError)
      throw new Error(
        `${name} gives ${value}. Use common English functions with commas, and count the header as row 1.`,
      );
    if (spills) throw new Error(`${name} gives several values. Give each cell a formula of its own.`);
    Object.assign(cell, { formulaResult: value, formulaRef: reference });
    return { sheet, line: `  ${name} gives ${quoted([value])}` };
  });
  save(path, '.xlsx', await writeXlsx({ sheets: sheets.map((sheet) => ({ ...sheet, columns: columnsOf(sheet) })) }));
  for (const sheet of sheets) {
    const lines = results.filter((result) => result.sheet === sheet).map(({ line }) => line);
    const earlier = lines.length - RESULTS_SHOWN;
    if (earlier > 0) console.log(`  ${sheet.name} has ${earlier} formulas before these. read_file shows them all.`);
    // Totals come last.
    for (const line of lines.slice(-RESULTS_SHOWN)) console.log(line);
  }
}
