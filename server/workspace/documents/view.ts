// A document as a person is shown it: a page at a time, in blocks that hold only text and raster images.
import type { Block } from '../../../shared/api/documents.ts';
import { imageFormatOf } from '../files/images.ts';
import { containerOf, type Document, type NotePicture, type Outline, Unreadable } from './document.ts';
import { cellsOfRow } from './formats/drawings.ts';
import { openDocument } from './formats/open.ts';

const MOST = { characters: 500_000, rows: 1000, columns: 100, cells: 20_000, pictures: 40 };
const PICTURE_BYTES = 400 * 1024;

/** Stands for a picture in a line, around its number. XML cannot hold this character. */
const MARK = '\uffff';
const MARKED = /\uffff(\d+)\uffff/;

export interface View extends Outline {
  blocks: Block[];
  /** The page goes on after these blocks. */
  isCut: boolean;
}

type Content = Pick<View, 'blocks' | 'isCut'>;

interface Picture {
  note: string;
  read(): Promise<Buffer>;
}

/** A picture that a browser cannot draw, such as an EMF, or that is missing, is only named. */
async function blockOfPicture({ note, read }: Picture): Promise<Block> {
  try {
    const bytes = await read();
    const mediaType = imageFormatOf(bytes)?.mediaType;
    if (!mediaType) return { type: 'text', text: note };
    const image =
      bytes.length > PICTURE_BYTES
        ? (await (await import('./formats/picture.ts')).scaled(bytes, PICTURE_BYTES)).image
        : { mediaType, data: bytes.toString('base64') };
    return { type: 'picture', text: note, image };
  } catch {
    return { type: 'text', text: note };
  }
}

function blockOfText(line: string): Block {
  const [, marks, text] = /^(#{1,9}) (.*)$/s.exec(line) ?? [];
  return marks && text ? { type: 'text', text, heading: marks.length } : { type: 'text', text: line };
}

/** A line's texts and pictures, which take turns. `pictures` fills as the lines are read. */
const partsOf = (line: string, pictures: Picture[]): (string | Picture)[] =>
  line.split(MARKED).map((part, index) => (index % 2 ? (pictures[Number(part)] ?? '') : part));

/** A Word file or a slide. */
async function proseOf(document: Document, page: number, pictures: Picture[]): Promise<Content> {
  const blocks: Block[] = [];
  const room = { ...MOST };
  for await (const [, line] of document.lines(page, 1)) {
    room.characters -= line.length;
    if (room.characters < 0) return { blocks, isCut: true };
    const parts = partsOf(line, pictures);
    const cells = cellsOfRow(parts.map((part) => (typeof part === 'string' ? part : part.note)).join(''));
    const last = blocks.at(-1);
    if (cells && last?.type === 'table') last.rows.push(cells);
    else if (cells) blocks.push({ type: 'table', rows: [cells] });
    else
      for (const part of parts) {
        if (typeof part !== 'string')
          blocks.push(room.pictures-- > 0 ? await blockOfPicture(part) : blockOfText(part.note));
        else if (part.trim()) blocks.push(blockOfText(part));
      }
  }
  return { blocks, isCut: false };
}

async function sheetOf(document: Document, page: number, pictures: Picture[]): Promise<Content> {
  const rows: { number: number; cells: string[] }[] = [];
  const blocks: Block[] = [{ type: 'sheet', rows }];
  let [characters, width, drawn] = [0, 0, 0];
  for await (const [number, text, cells] of document.lines(page, 1)) {
    characters += text.length;
    width = Math.max(width, cells?.length ?? 0);
    const size = rows.length * Math.min(width, MOST.columns);
    if (characters > MOST.characters || rows.length === MOST.rows || size > MOST.cells) return { blocks, isCut: true };
    if (cells) rows.push({ number, cells: Array.from(cells.slice(0, MOST.columns), (cell) => cell ?? '') });
    else
      for (const part of partsOf(text, pictures).filter(Boolean)) {
        if (typeof part === 'string') blocks.push({ type: 'text', text: part });
        else blocks.push(drawn++ < MOST.pictures ? await blockOfPicture(part) : blockOfText(part.note));
      }
  }
  return { blocks, isCut: width > MOST.columns };
}

async function contentOf(document: Document, page: number, pictures: Picture[]): Promise<Content> {
  if (page > document.count) throw new Unreadable(`it has no ${document.unit ?? 'page'} ${page}.`);
  if (document.draw) return { blocks: [{ type: 'page', ...(await document.draw(page)) }], isCut: false };
  return document.sheets ? sheetOf(document, page, pictures) : proseOf(document, page, pictures);
}

/** Without a `page`, only the outline. Bytes that are no PDF or Office file are taken as CSV in UTF-8. */
export async function viewOf(bytes: Buffer, page?: number): Promise<View> {
  const pictures: Picture[] = [];
  const notePicture: NotePicture = (note, read) => `${MARK}${pictures.push({ note, read }) - 1}${MARK}`;
  const document = containerOf(bytes)
    ? await openDocument(bytes, notePicture)
    : (await import('./formats/csv.ts')).openCsv(bytes.toString(), MOST.rows + 1);
  const { kind, unit, count, sheets } = document;
  try {
    const content = page ? await contentOf(document, page, pictures) : { blocks: [], isCut: false };
    return { kind, unit, count, sheets, ...content };
  } finally {
    await document.close?.();
  }
}
