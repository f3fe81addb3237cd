// The part of a document that one read gives.
import { type Document, type Outline, type Picture, Unreadable } from './document.ts';

export interface Selection {
  /** "3", "3-5", "3-" or a sheet's name. Without it, all pages. */
  pages?: string;
  /** The line of the first page at which to start. */
  offset?: number;
  /** Reading stops before it would pass any of these. It always gives one line, however long. */
  most: { bytes: number; lines: number; pictures: number };
  /**
   * The most lines that the caller wants. With no `pages` or `offset`, it makes a first look at a workbook: each sheet
   * gives up to so many, within its share of the room.
   */
  limit?: number;
}

export interface Page {
  number: number;
  text: string;
  picture?: Picture;
  /** In a first look, where a sheet that did not fit its share goes on. */
  nextRow?: number;
}

export interface Excerpt extends Outline {
  pages: Page[];
  /** The rest of the selection, if some did not fit. */
  rest?: { pages: string; offset: number };
}

/** What a page's heading takes of the room. */
const HEADING_BYTES = 50;
/** What the note that says how to read on in a sheet takes of it. */
const NOTE_BYTES = 100;
/** However many sheets there are, a share holds a header and some rows. */
const LEAST_SHARE = { bytes: 1000, lines: 5 };

function rangeOf({ unit = 'page', count, sheets = [] }: Outline, pages = ''): [first: number, last: number] {
  const wanted = pages.trim().toLowerCase();
  if (!wanted) return [1, count];
  const [, from, dash, to] = /^(\d+)\s*(-)?\s*(\d+)?$/.exec(wanted) ?? [];
  const [first, last] = [Number(from), Math.min(dash ? Number(to ?? count) : Number(from), count)];
  if (first >= 1 && first <= last) return [first, last];
  // Numbers come first, so a sheet named "2024" is found by name, and one named "2" by its place.
  const named = sheets.findIndex(({ name }) => name.trim().toLowerCase() === wanted) + 1;
  if (named) return [named, named];
  const names = sheets.length > 0 ? `, or one of the names ${sheets.map(({ name }) => name).join(', ')}` : '';
  throw new Unreadable(`it has no ${unit} "${pages}". Give a number or a range within 1-${count}${names}.`);
}

/** What is to be left of `room` when the first of so many `sheets` has had its share. */
function afterShare(room: Selection['most'], sheets: number, mostLines: number): { bytes: number; lines: number } {
  const share = (of: 'bytes' | 'lines'): number => Math.max(room[of] / sheets, LEAST_SHARE[of]);
  return { bytes: room.bytes - share('bytes'), lines: room.lines - Math.min(share('lines'), mostLines) };
}

export async function excerptOf(document: Document, selection: Selection): Promise<Excerpt> {
  const { pages, offset, most, limit } = selection;
  const { kind, unit, count, sheets } = document;
  const excerpt: Excerpt = { kind, unit, count, sheets, pages: [] };
  const [first, last] = rangeOf(document, unit && pages);
  const room = { ...most };
  const isFirstLook = sheets && !pages?.trim() && (offset ?? 1) <= 1 && limit !== undefined;
  if (!isFirstLook) room.lines = Math.min(room.lines, limit ?? Infinity);
  const stopAt = (page: number, line: number): Excerpt => ({
    ...excerpt,
    rest: { pages: page === last ? `${page}` : `${page}-${last}`, offset: line },
  });

  for (let number = first; number <= last; number++) {
    const from = number === first ? offset || 1 : 1;
    const page: Page = { number, text: '' };
    if (room.bytes <= 0 || room.lines <= 0) return stopAt(number, 1);
    if (most.pictures > 0 && from === 1) page.picture = await document.picture?.(number, first === last);
    if (page.picture && room.pictures-- === 0) return stopAt(number, 1);
    excerpt.pages.push(page);
    room.bytes -= HEADING_BYTES;
    const reserved = isFirstLook && afterShare(room, last - number + 1, limit);
    for await (const [line, text] of document.lines(number, from)) {
      const size = Buffer.byteLength(text) + 1;
      room.bytes -= size;
      room.lines--;
      if (reserved && page.text && (room.bytes < reserved.bytes || room.lines < reserved.lines)) {
        page.nextRow = line;
        // The note stands in place of this line.
        room.bytes += size - NOTE_BYTES;
        room.lines++;
        break;
      }
      const isFull = room.bytes < 0 || room.lines < 0;
      if (isFull && page.text) return stopAt(number, line);
      if (isFull && number > first) {
        excerpt.pages.pop();
        return stopAt(number, 1);
      }
      page.text += `${text}\n`;
    }
  }
  return excerpt;
}
