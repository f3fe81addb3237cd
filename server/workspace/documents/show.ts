// Documents and images as a model is shown them.
import { MAX_IMAGE_BYTES } from '../../../shared/protocol/image-limit.ts';
import type { Image } from '../../../shared/protocol/records.ts';
import { clip } from '../../../shared/util/text.ts';
import { holdsSecret } from '../../platform/secrets/secrets.ts';
import type { ToolResult } from '../../team/tool.ts';
import { imageFormatOf, MAX_SIDE, sizeOfImage } from '../files/images.ts';
import { Unreadable } from './document.ts';
import type { Excerpt, Selection } from './excerpt.ts';
import { readDocument, scaleImage } from './reader.ts';

/** Pictures stay in the history, and providers limit how many one request may hold. */
const MAX_PICTURES = 4;

function summaryOf({ kind, unit, count, sheets }: Excerpt): string {
  if (!sheets) return unit ? `${kind} of ${count} ${unit}${count === 1 ? '' : 's'}.` : `${kind}.`;
  const names = sheets.map(({ name, hidden }, index) => `${index + 1} "${name}"${hidden ? ' (hidden)' : ''}`);
  return `${kind} with the sheets ${clip(names.join(', '), 1500)}. A line is a row's number, then its cells from column A.`;
}

function headingOf({ unit = 'page', sheets }: Excerpt, { number, text, picture }: Excerpt['pages'][number]): string {
  const name = sheets ? ` "${sheets[number - 1]?.name}"` : '';
  const remark = picture ? ', with its image' : text ? '' : ': no text';
  return `[${unit.charAt(0).toUpperCase()}${unit.slice(1)} ${number}${name}${remark}]\n`;
}

interface Reading extends Omit<Selection, 'most'> {
  /** What errors call the file. */
  name: string;
  most: { bytes: number; lines: number };
  signal: AbortSignal;
  /** The sentence that says how to read the rest. */
  howToContinue(rest: { pages?: string; offset: number }): string;
}

export async function showDocument(bytes: Buffer, reading: Reading): Promise<ToolResult> {
  const { name, pages, offset, most, signal, howToContinue } = reading;
  const selection = { pages, offset, most: { ...most, pictures: MAX_PICTURES } };
  const excerpt = await readDocument(bytes, selection, signal).catch((error) => {
    throw error instanceof Unreadable ? new Error(`${name} could not be read: ${error.message}`) : error;
  });
  const { unit, rest } = excerpt;
  const body = excerpt.pages.map((page) => (unit ? headingOf(excerpt, page) + page.text : page.text || '[No text.]'));
  const more = rest ? `[More follows. ${howToContinue(unit ? rest : { offset: rest.offset })}]` : '';
  const text = `[${summaryOf(excerpt)}]\n${body.join('')}${more}`.trimEnd();
  const images = excerpt.pages.flatMap(({ picture }) => picture ?? []);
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
