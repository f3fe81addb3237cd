// Word files: a line for each paragraph or table row, then the footnotes, comments, headers and footers.
import { type Document, type NotePicture, numbered } from '../document.ts';
import type { Archive } from './archive.ts';
import { asRow, loadGraphics, MERGED, pictureNote } from './drawings.ts';
import { createLabeller } from './word-labels.ts';
import { child, type Element, findAll, isTrue, valueAt } from './xml.ts';

const CHARACTERS = new Map(Object.entries({ tab: '\t', ptab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' }));

/** What goes around the text of an element. Tracked changes are marked as in CriticMarkup, and formulas as in code. */
const MARKS = new Map(
  Object.entries({
    ins: ['{++', '++}'],
    moveTo: ['{++', '++}'],
    del: ['{--', '--}'],
    moveFrom: ['{--', '--}'],
    strike: ['~~', '~~'],
    rt: ['(', ')'],
    d: ['(', ')'],
    num: ['(', ')/'],
    den: ['(', ')'],
    sup: ['^(', ')'],
    sub: ['_(', ')'],
    rad: ['√(', ')'],
  }),
);

/** Each kind of note has a part of its own, and the text refers to a note by its number. */
const NOTES = ['footnote', 'endnote', 'comment'];

/** The formatting that changes what text means. Without a mark, 10 with a raised 3 would read as 103. */
function effectOf(run: Element, text: string): string | undefined {
  const strike = child(run, 'rPr', 'strike') ?? child(run, 'rPr', 'dstrike');
  if (strike && isTrue(strike.attributes.val ?? '1')) return 'strike';
  return valueAt(run, 'rPr', 'vertAlign') === 'superscript' && /^[-−+]?\d+$/.test(text) ? 'sup' : undefined;
}

/** The result gives the lines of any element of `part` that holds paragraphs and tables. */
async function createLineReader(
  archive: Archive,
  part: string,
  labelOf: (paragraph: Element) => string,
  notePicture: NotePicture,
) {
  const links = await archive.linksOf(part);
  const graphicsIn = await loadGraphics(archive, part);

  function textOfDrawing(drawing: Element): string {
    const lines = [...findAll(drawing, 'txbxContent').flatMap(linesIn), ...graphicsIn(drawing)];
    if (lines.length > 0) return `\n${lines.join('\n')}\n`;
    const [picture] = findAll(drawing, 'blip', 'imagedata');
    if (!picture) return '';
    const { embed, id } = picture.attributes;
    return notePicture(pictureNote(findAll(drawing, 'docPr')[0]), () => archive.binary(links.target(embed ?? id)));
  }

  function textOf(element: Element): string {
    const { name, attributes, children } = element;
    if (name === 't' || name === 'delText') return element.text;
    // Only its font says what it looks like. Left out, 5 µg would read as 5 g, and a ticked box as an empty one.
    if (name === 'sym') return `[character ${attributes.char} of the font ${attributes.font}]`;
    // Properties, which hold tab stops and the earlier formatting.
    if (name.endsWith('Pr')) return '';
    if (name === 'drawing' || name === 'pict' || name === 'object') return textOfDrawing(element);
    const note = NOTES.find((kind) => name === `${kind}Reference`);
    if (note) return `[${note} ${attributes.id}]`;
    const text = CHARACTERS.get(name) ?? children.map(textOf).join('');
    const address = name === 'hyperlink' && links.target(attributes.id);
    if (address && text && address !== text) return `[${text}](${address})`;
    const [before, after] = MARKS.get(effectOf(element, text) ?? name) ?? ['', ''];
    return text && before + text + after;
  }

  function cellsOf(cell: Element): string[] {
    const merge = child(cell, 'tcPr', 'vMerge');
    const text = merge && merge.attributes.val !== 'restart' ? MERGED.above : linesIn(cell).join('\n');
    return [text, ...Array(Math.max(Number(valueAt(cell, 'tcPr', 'gridSpan') ?? 1) - 1, 0)).fill(MERGED.left)];
  }

  function linesIn(parent: Element | undefined): string[] {
    return findAll(parent, 'p', 'tr').flatMap((block) => {
      if (block.name === 'tr') {
        const skipped = Array(Number(valueAt(block, 'trPr', 'gridBefore') ?? 0)).fill('');
        return asRow([...skipped, ...findAll(block, 'tc').flatMap(cellsOf)]);
      }
      const label = labelOf(block);
      // Word splits one change wherever the formatting differs.
      const text = textOf(block).replace(/\+\+\}\{\+\+|--\}\{--/g, '');
      return text.trim() ? label + text.trim() : [];
    });
  }
  return linesIn;
}

export async function openWord(archive: Archive, main: string, notePicture: NotePicture): Promise<Document> {
  const links = await archive.linksOf(main);
  const linked = (type: string) => archive.optionalXml(links.ofType(type)[0]);
  const labelOf = createLabeller(await linked('styles'), await linked('numbering'));
  const readerOf = (part: string) => createLineReader(archive, part, labelOf, notePicture);
  const lines = (await readerOf(main))(await archive.xml(main));

  for (const kind of NOTES) {
    const linesIn = await readerOf(links.ofType(`${kind}s`)[0] ?? '');
    for (const note of findAll(await linked(`${kind}s`), kind)) {
      const { id, author } = note.attributes;
      const text = linesIn(note).join(' ');
      if (text) lines.push(`[${kind} ${id}${author ? `, by ${author}` : ''}]: ${text}`);
    }
  }
  // Each section has its own, which mostly say the same.
  const margins = new Set<string>();
  for (const kind of ['header', 'footer']) {
    for (const part of links.ofType(kind)) {
      const text = (await readerOf(part))(await archive.optionalXml(part)).join(' ');
      if (text) margins.add(`[${kind}]: ${text}`);
    }
  }
  return {
    kind: 'A Word document',
    count: 1,
    async *lines(_, from) {
      yield* numbered([...lines, ...margins], from);
    },
  };
}
