// Excel files. A sheet and the table of its strings are unpacked only as far as the rows that are asked for.
import { getFormatFromId } from 'numfmt';
import type { Document, Line, NotePicture } from '../document.ts';
import type { Archive } from './archive.ts';
import { closingLines, columnOf, numberFormatter, plainNumber, rowLine } from './cells.ts';
import { asCell, loadGraphics, loadPictures, paragraphsIn } from './drawings.ts';
import { child, type Element, findAll, isTrue, parseXml, sourcesOf } from './xml.ts';

/** Leaves out phonetic guides, and restores the characters that XML cannot hold, such as _x000D_. */
const textOfString = (element: Element | undefined): string =>
  findAll(element, 't', 'rPh')
    .map(({ name, text }) => (name === 't' ? text : ''))
    .join('')
    .replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

function sharedStrings(archive: Archive, part: string | undefined): (index: number) => Promise<string> {
  const batches = sourcesOf(archive.chunks(part), 'si');
  const sources: string[] = [];
  return async (index) => {
    while (index >= sources.length) {
      const { done, value } = await batches.next();
      if (done) break;
      sources.push(...value);
    }
    return textOfString(parseXml(sources[index] ?? ''));
  };
}

/** Built-in formats that are dates in East Asian and Thai versions of Excel, and that files do not spell out. */
const isLocalDate = (id: number): boolean => (id >= 27 && id <= 36) || (id >= 50 && id <= 58) || (id >= 71 && id <= 81);

/** For each of the cells' styles, how it shows a number. */
function formattersOf(styles: Element | undefined, is1904: boolean): ((value: number) => string)[] {
  const own = findAll(child(styles, 'numFmts'), 'numFmt');
  const patterns = new Map(own.map(({ attributes }) => [Number(attributes.numFmtId), attributes.formatCode]));
  return findAll(child(styles, 'cellXfs'), 'xf').map(({ attributes }) => {
    const id = Number(attributes.numFmtId ?? 0);
    // The built-in currency formats take their symbol from whoever opens the file, so it is not known.
    const builtIn = isLocalDate(id) ? 'yyyy-mm-dd' : getFormatFromId(id)?.replaceAll('$', '');
    return numberFormatter(patterns.get(id) ?? (builtIn || 'General'), is1904);
  });
}

/** Of a formula that was filled over a range, only the first cell holds the text. */
function formulaNote({ text, attributes: { t: type, ref } }: Element): string {
  if (!text) return type === 'shared' ? '{filled}' : '';
  return ref?.includes(':') ? `{=${text}, filled over ${ref}}` : `{=${text}}`;
}

/** A sheet's comments, text boxes, pictures and charts. */
async function notesOf(archive: Archive, sheet: string, notePicture: NotePicture): Promise<string[]> {
  const links = await archive.linksOf(sheet);
  const comments = findAll(await archive.optionalXml(links.ofType('comments')[0]), 'comment');
  const notes = comments.map((comment) => `[Comment on ${comment.attributes.ref}] ${asCell(textOfString(comment))}`);
  for (const part of links.ofType('drawing')) {
    const drawing = await archive.optionalXml(part);
    const pictures = findAll(drawing, 'pic').map(await loadPictures(archive, part, notePicture));
    if (drawing) notes.push(...paragraphsIn(drawing), ...pictures, ...(await loadGraphics(archive, part))(drawing));
  }
  return notes;
}

export async function openWorkbook(archive: Archive, main: string, notePicture: NotePicture): Promise<Document> {
  const workbook = await archive.xml(main);
  const links = await archive.linksOf(main);
  const sheets = findAll(child(workbook, 'sheets'), 'sheet').map(({ attributes }) => attributes);
  const stringAt = sharedStrings(archive, links.ofType('sharedStrings')[0]);
  const is1904 = isTrue(child(workbook, 'workbookPr')?.attributes.date1904);
  const formatters = formattersOf(await archive.optionalXml(links.ofType('styles')[0]), is1904);

  async function valueOfCell(cell: Element): Promise<string> {
    const { t: type = 'n', s: style = 0 } = cell.attributes;
    const value = child(cell, 'v')?.text;
    if (!value) return textOfString(child(cell, 'is'));
    if (type === 's') return stringAt(Number(value));
    if (type === 'b') return isTrue(value) ? 'TRUE' : 'FALSE';
    const isNumber = type === 'n' && Number.isFinite(Number(value));
    return isNumber ? (formatters[Number(style)] ?? plainNumber)(Number(value)) : value;
  }

  async function lineOfRow(row: Element | undefined, number: number): Promise<Line | undefined> {
    const cells: string[] = [];
    for (const cell of findAll(row, 'c')) {
      const formula = child(cell, 'f');
      const parts = [await valueOfCell(cell), formula && formulaNote(formula)];
      cells[cell.attributes.r ? columnOf(cell.attributes.r) : cells.length] = parts.filter(Boolean).join(' ');
    }
    return rowLine(number, cells, isTrue(row?.attributes.hidden));
  }

  async function* lines(page: number, from: number): AsyncGenerator<Line> {
    const part = links.target(sheets[page - 1]?.id) ?? '';
    const merged: string[] = [];
    let number = 0;
    for await (const sources of sourcesOf(archive.chunks(part), 'row', 'mergeCell')) {
      for (const source of sources) {
        if (/^<(\w+:)?mergeCell/.test(source)) {
          merged.push(parseXml(source)?.attributes.ref ?? '');
          continue;
        }
        number = Number(/^[^>]*?\sr=["'](\d+)/.exec(source)?.[1] ?? number + 1);
        const line = number >= from && (await lineOfRow(parseXml(source), number));
        if (line) yield line;
      }
    }
    yield* closingLines(number, merged, await notesOf(archive, part, notePicture), from);
  }

  return {
    kind: 'A workbook',
    unit: 'sheet',
    count: sheets.length,
    sheets: sheets.map(({ name = '', state = 'visible' }) => ({ name, hidden: state !== 'visible' })),
    lines,
  };
}
