// PDF files: each page's text in the order in which it was written, then its form fields and comments.
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createCanvas } from '@napi-rs/canvas';
import type { PDFPageProxy } from 'pdfjs-dist';
import type { Image } from '../../../../shared/protocol/records.ts';
import { type Document, LOCKED, numbered, Unreadable } from '../document.ts';
import { asJpeg } from './picture.ts';

// It stays out of the bundle, since it loads files that lie beside it.
const { getDocument, OPS }: typeof import('pdfjs-dist') = await import(
  import.meta.resolve('pdfjs-dist/legacy/build/pdf.mjs')
);
const PACKAGE = dirname(fileURLToPath(import.meta.resolve('pdfjs-dist/package.json')));

/** A scan may still have a line of text, such as a stamp or a page number. */
const SCAN_CHARACTERS = 100;
const PICTURE_SIDE = 1600;
const PAINTS_IMAGE = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject];
/** Fewer are only a frame or an underline. */
const FIGURE_PATHS = 8;
const MAX_COLUMN = 300;

/** A page's lines. Where a wide gap makes a line a table's row, each cell stands in its column, so an empty one shows. */
async function laidOut(page: PDFPageProxy): Promise<string[]> {
  const viewport = page.getViewport({ scale: 1 });
  const rows: { left: number; text: string }[][] = [[]];
  const total = { width: 0, characters: 0 };
  let cell: { left: number; text: string } | undefined;
  let fontSize = 0;
  for (const item of (await page.getTextContent()).items) {
    if (!('str' in item)) continue;
    if (item.str.trim()) {
      if (!cell) {
        cell = { left: viewport.convertToViewportPoint(item.transform[4], item.transform[5])[0], text: '' };
        rows.at(-1)?.push(cell);
      }
      total.width += item.width;
      total.characters += item.str.length;
      fontSize = item.height;
    } else if (item.width > fontSize) cell = undefined;
    if (cell) cell.text += item.str;
    if (!item.hasEOL) continue;
    cell = undefined;
    rows.push([]);
  }
  const margin = rows.reduce((least, [first]) => Math.min(least, first?.left ?? least), Infinity);
  // A little narrower than the average character, so that a cell's text seldom reaches the next column.
  const step = (0.8 * total.width) / total.characters;
  const columnOf = (left: number): number => Math.min(Math.round((left - margin) / step), MAX_COLUMN);
  return rows.map((cells) =>
    cells.length === 1
      ? (cells[0]?.text ?? '')
      : cells.reduce((line, { left, text }) => (line && `${line}  `).padEnd(columnOf(left)) + text, ''),
  );
}

async function textOf(page: PDFPageProxy): Promise<string[]> {
  const notes = (await page.getAnnotations()).flatMap(({ subtype, fieldName, fieldValue, contentsObj }) => {
    if (subtype === 'Widget') return fieldValue?.length ? `[Field ${fieldName}] ${fieldValue}` : [];
    return contentsObj?.str && subtype !== 'Popup' && subtype !== 'Link' ? `[Comment] ${contentsObj.str}` : [];
  });
  // Some fonts map Chinese characters to the radicals that look the same, which no search would find.
  const lines = (await laidOut(page)).map((line) =>
    line.replace(/[\u2f00-\u2fdf]/g, (radical) => radical.normalize('NFKC')),
  );
  return [...lines.filter((line) => line.trim()), ...new Set(notes)];
}

/** Whether the page is a scan, or was asked for alone and has a figure or a ruled table. */
async function needsPicture(page: PDFPageProxy, text: string, isAlone: boolean): Promise<boolean> {
  const characters = text.replace(/\s/g, '');
  // A font that does not say which characters it draws gives control characters, or those for private use.
  if (characters.replace(/[\p{Cc}\p{Co}\uFFFD]/gu, '').length < characters.length / 2) return true;
  if (characters.length >= SCAN_CHARACTERS && !isAlone) return false;
  const { fnArray: operations } = await page.getOperatorList();
  if (operations.some((operation) => PAINTS_IMAGE.includes(operation))) return true;
  const paths = operations.filter((operation) => operation === OPS.constructPath).length;
  return characters ? isAlone && paths >= FIGURE_PATHS : paths > 0;
}

async function pictureOf(page: PDFPageProxy): Promise<Image> {
  const { width, height } = page.getViewport({ scale: 1 });
  const viewport = page.getViewport({ scale: PICTURE_SIDE / Math.max(width, height) });
  const canvas = createCanvas(Math.max(Math.round(viewport.width), 1), Math.max(Math.round(viewport.height), 1));
  await page.render({ canvas: canvas as never, viewport }).promise;
  page.cleanup();
  return asJpeg(canvas);
}

export async function openPdf(bytes: Buffer): Promise<Document> {
  const pdf = await getDocument({
    data: new Uint8Array(bytes),
    // Many CJK files name a standard character map in place of holding their own.
    cMapUrl: `${PACKAGE}/cmaps/`,
    standardFontDataUrl: `${PACKAGE}/standard_fonts/`,
    // The decoders for JBIG2 and JPEG 2000, which scanners write.
    wasmUrl: `${PACKAGE}/wasm/`,
    isEvalSupported: false,
    verbosity: 0,
  }).promise.catch((error: Error) => {
    throw error.name === 'PasswordException' ? new Unreadable(LOCKED) : error;
  });
  const texts: Promise<string[]>[] = [];
  const textAt = (number: number): Promise<string[]> => (texts[number] ??= pdf.getPage(number).then(textOf));
  return {
    kind: 'A PDF',
    unit: 'page',
    count: pdf.numPages,
    async *lines(page, from) {
      yield* numbered(await textAt(page), from);
    },
    async picture(number, isAlone) {
      const page = await pdf.getPage(number);
      const text = (await textAt(number)).join('');
      return (await needsPicture(page, text, isAlone)) ? { image: await pictureOf(page), text } : undefined;
    },
    draw: async (number) => ({
      image: await pictureOf(await pdf.getPage(number)),
      text: (await textAt(number)).join('\n'),
    }),
    close: () => pdf.destroy(),
  };
}
