// Documents and images as a model is shown them.
import { MAX_IMAGE_BYTES } from '../../../shared/protocol/image-limit.ts';
import type { Image } from '../../../shared/protocol/records.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { clip } from '../../../shared/util/text.ts';
import { holdsSecret } from '../../platform/secrets/secrets.ts';
import type { ToolResult } from '../../team/tool.ts';
import { foreignFormatOf, imageFormatOf, MAX_SIDE, sizeOfImage } from '../files/images.ts';
import { Unreadable } from './document.ts';
import type { Excerpt, Page, Selection } from './excerpt.ts';
import { readDocument, scaleImage } from './reader.ts';

/** Pictures stay in the history, and providers limit how many one request may hold. */
const MAX_PICTURES = 4;

function summaryOf({ kind, unit, count, sheets, pages }: Excerpt): string {
  if (!unit) return `${kind}.`;
  const advice =
    unit === 'page' && pages.length > 1
      ? ' To get an image of a page with charts or pictures, read only that page.'
      : '';
  if (!sheets) return `${kind} of ${count} ${unit}${count === 1 ? '' : 's'}.${advice}`;
  const names = sheets.map(({ name, hidden }, index) => `${index + 1} "${name}"${hidden ? ' (hidden)' : ''}`);
  return `${kind} with the sheets ${clip(names.join(', '), 1500)}. A line is a row's number, then its cells from column A. Braces hold a formula or an unrounded value.`;
}

function headingOf({ unit = 'page', sheets }: Excerpt, { number, text, picture }: Page): string {
  const name = sheets ? ` "${sheets[number - 1]?.name}"` : '';
  const remark = picture ? ', with its image' : text ? '' : ': no text';
  return `[${unit.charAt(0).toUpperCase()}${unit.slice(1)} ${number}${name}${remark}]\n`;
}

const textOfPage = (excerpt: Excerpt, page: Page): string =>
  excerpt.unit ? headingOf(excerpt, page) + page.text : page.text || '[No text.]';

export const textOfPages = (excerpt: Excerpt): string =>
  excerpt.pages.map((page) => textOfPage(excerpt, page)).join('');

/** What to throw for a reader's error about the file `name`. */
export const refusalFor = (name: string, error: unknown): unknown =>
  error instanceof Unreadable ? new Refusal('invalid', `${name} could not be read: ${error.message}`) : error;

/** As `readDocument`, with the file's name in its refusal. */
export const readNamed = (name: string, bytes: Buffer, selection: Selection, signal?: AbortSignal): Promise<Excerpt> =>
  readDocument(bytes, selection, signal).catch((error) => {
    throw refusalFor(name, error);
  });

interface Reading extends Omit<Selection, 'most'> {
  /** What errors call the file. */
  name: string;
  most: { bytes: number; lines: number };
  secrets: readonly string[];
  signal: AbortSignal;
  /** The sentence that says how to read the rest. */
  howToContinue(rest: { pages?: string; offset: number }): string;
}

export async function showDocument(bytes: Buffer, reading: Reading): Promise<ToolResult> {
  const { name, most, secrets, signal, howToContinue, ...selection } = reading;
  const excerpt = await readNamed(name, bytes, { ...selection, most: { ...most, pictures: MAX_PICTURES } }, signal);
  // A secret cannot be redacted in an image.
  for (const page of excerpt.pages) if (holdsSecret(page.picture?.text ?? '', secrets)) page.picture = undefined;

  const { unit, pages, rest } = excerpt;
  const more = (pages: string, offset?: number): string =>
    offset ? `[More follows. ${howToContinue({ pages: unit && pages, offset })}]\n` : '';
  const parts = pages.map((page) => textOfPage(excerpt, page) + more(`${page.number}`, page.nextRow));
  const text = `[${summaryOf(excerpt)}]\n${parts.join('')}${rest ? more(rest.pages, rest.offset) : ''}`.trimEnd();
  const images = pages.flatMap(({ picture }) => picture?.image ?? []);
  return images.length > 0 ? { text, images } : text;
}

export type ShownImage = { image: Image; size: string } | { fault: string };

/** The image, scaled if it is large, or why a model cannot have it. Nothing if the bytes are no image. */
export async function showImage(
  bytes: Buffer,
  secrets: readonly string[],
  { maxBytes = MAX_IMAGE_BYTES, signal }: { maxBytes?: number; signal?: AbortSignal } = {},
): Promise<ShownImage | undefined> {
  const format = imageFormatOf(bytes);
  const foreign = foreignFormatOf(bytes);
  if (foreign) return { fault: `models do not take ${foreign}. Convert it to PNG or JPEG.` };
  if (!format) return undefined;
  const [width, height] = sizeOfImage(bytes) ?? [];
  if (!width || !height) return { fault: 'it is damaged or incomplete.' };
  if (holdsSecret(bytes.toString('latin1'), secrets)) return { fault: "it holds one of Muster's secrets." };
  const size = `${width} by ${height} pixels`;
  if (bytes.length <= maxBytes && Math.max(width, height) <= MAX_SIDE)
    return { image: { mediaType: format.mediaType, data: bytes.toString('base64') }, size };
  try {
    const copy = await scaleImage(bytes, maxBytes, signal);
    return { image: copy.image, size: `${size}, shown at ${copy.width} by ${copy.height}` };
  } catch (error) {
    if (error instanceof Unreadable) return { fault: error.message };
    throw error;
  }
}
