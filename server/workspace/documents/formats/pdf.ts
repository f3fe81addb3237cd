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

async function textOf(page: PDFPageProxy): Promise<string[]> {
  const { items } = await page.getTextContent();
  let text = '';
  let fontSize = 0;
  for (const item of items) {
    if (!('str' in item)) continue;
    // A wide gap divides the cells of a table.
    text += (item.str === ' ' && item.width > fontSize ? '\t' : item.str) + (item.hasEOL ? '\n' : '');
    fontSize = item.height || fontSize;
  }
  const notes = (await page.getAnnotations()).flatMap(({ subtype, fieldName, fieldValue, contentsObj }) => {
    if (subtype === 'Widget') return fieldValue?.length ? `[Field ${fieldName}] ${fieldValue}` : [];
    return contentsObj?.str && subtype !== 'Popup' && subtype !== 'Link' ? `[Comment] ${contentsObj.str}` : [];
  });
  // Some fonts map Chinese characters to the radicals that look the same, which no search would find.
  const lines = text.replace(/[\u2f00-\u2fdf]/g, (radical) => radical.normalize('NFKC')).split('\n');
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
      return (await needsPicture(page, (await textAt(number)).join(''), isAlone)) ? pictureOf(page) : undefined;
    },
    close: () => pdf.destroy(),
  };
}
