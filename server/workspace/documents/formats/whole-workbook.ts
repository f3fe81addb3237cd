// A workbook's sheets, read whole. Only for .xlsx does the library say which rows and sheets are hidden, so that is
// added here for .xls and .ods.
import { read, type Sheet } from 'hucre';
import { containerOf } from '../document.ts';
import { openArchive } from './archive.ts';
import { compoundOf, workbookStreamOf } from './compound.ts';
import { child, findAll, parseXml } from './xml.ts';

type Options = Parameters<typeof read>[1];

/** Rows count from 0. */
function hideRows(sheet: Sheet, first: number, count = 1): void {
  sheet.rowDefs ??= new Map();
  for (let row = first; row < Math.min(first + count, sheet.rows.length); row++)
    sheet.rowDefs.set(row, { hidden: true });
}

const XLS = { end: 0x0a, sheet: 0x85, row: 0x208, rowIsHidden: 0x20 };

/** The records of one type in the part that begins at `start`. Each record opens with its type and its length. */
function* recordsOf(stream: Buffer, start: number, wanted: number): Generator<Buffer> {
  for (let at = start; at + 4 <= stream.length; at += 4 + stream.readUInt16LE(at + 2)) {
    const type = stream.readUInt16LE(at);
    if (type === XLS.end) return;
    if (type === wanted) yield stream.subarray(at + 4);
  }
}

async function readXls(bytes: Buffer, options: Options): Promise<Sheet[]> {
  const stream = workbookStreamOf(bytes);
  const { sheets } = await read(compoundOf(stream), options);
  for (const [index, entry] of [...recordsOf(stream, 0, XLS.sheet)].entries()) {
    const [sheet, start, visibility] = [sheets[index], entry.readUInt32LE(0), entry.readUInt8(4) & 3];
    if (!sheet) continue;
    sheet.hidden = visibility !== 0;
    for (const row of recordsOf(stream, start, XLS.row))
      if (row.readUInt8(12) & XLS.rowIsHidden) hideRows(sheet, row.readUInt16LE(0));
  }
  return sheets;
}

/** Around rows that are grouped, or printed on every page. The library would leave such rows out. */
const ROW_WRAPPER = /<\/?table:table-(row-group|header-rows|rows)\b[^>]*>/g;

async function withContent(bytes: Buffer, content: string): Promise<Buffer> {
  const zip = await (await import('jszip')).default.loadAsync(bytes);
  return zip.file('content.xml', content).generateAsync({ type: 'nodebuffer' });
}

async function readOds(bytes: Buffer, written: string, options: Options): Promise<Sheet[]> {
  const content = written.replace(ROW_WRAPPER, '');
  const { sheets } = await read(content === written ? bytes : await withContent(bytes, content), options);
  const root = parseXml(content);
  const hidingStyles = findAll(child(root, 'automatic-styles'), 'style')
    .filter((style) => child(style, 'table-properties')?.attributes.display === 'false')
    .map(({ attributes }) => attributes.name);
  for (const [index, table] of findAll(child(root, 'body'), 'table').entries()) {
    const sheet = sheets[index];
    if (!sheet) continue;
    sheet.hidden = hidingStyles.includes(table.attributes['style-name']);
    let first = 0;
    for (const { attributes } of findAll(table, 'table-row')) {
      const { visibility = 'visible', 'number-rows-repeated': count = 1 } = attributes;
      if (visibility !== 'visible') hideRows(sheet, first, Number(count));
      first += Number(count);
    }
  }
  return sheets;
}

export async function readWorkbook(bytes: Buffer, options?: Options): Promise<Sheet[]> {
  if (containerOf(bytes) === 'compound') return readXls(bytes, options);
  const archive = await openArchive(bytes);
  if (archive.has('content.xml')) return readOds(bytes, await archive.text('content.xml'), options);
  return (await read(bytes, options)).sheets;
}
