// node make-docx.mjs INPUT.md OUTPUT.docx [--letter]
import * as docx from 'docx';
import { convert, plainText } from '../../markdown.mjs';

const { Paragraph, TextRun } = docx;
const ACCENT = '1F3A5F';
// Lengths are in twentieths of a point, of which a pixel has 15. Font sizes are in half points.
const PAGE = process.argv.includes('--letter') ? { width: 12240, height: 15840 } : { width: 11906, height: 16838 };
const WIDTH = PAGE.width - 2 * 1440;
const HEIGHT = PAGE.height - 2 * 1440;
/** The title's, then those of Heading 1 and so on. */
const HEADING_SIZES = [52, 32, 26, 23, 22, 22, 22];
const indentAt = (level) => 480 * (level + 1);

const heading = (size, before) => ({
  run: { size, bold: true, color: ACCENT },
  paragraph: { spacing: { before, after: 120 }, keepNext: true },
});
const style = (id, run, paragraph) => ({ id, name: id, basedOn: 'Normal', run, paragraph });
const STYLES = {
  default: {
    document: { run: { font: 'Arial', size: 21 } },
    title: heading(HEADING_SIZES[0], 0),
    ...Object.fromEntries(
      HEADING_SIZES.slice(1).map((size, index) => [`heading${index + 1}`, heading(size, index ? 240 : 360)]),
    ),
  },
  paragraphStyles: [
    { id: 'Normal', name: 'Normal', paragraph: { spacing: { after: 140, line: 271, lineRule: 'auto' } } },
    style('Quote', { italics: true, color: '475569' }, { indent: { left: 480 } }),
    style('Caption', { italics: true, size: 19, color: '475569' }, { alignment: 'center' }),
    style('Code', { font: 'Courier New', size: 19 }, { shading: { type: 'clear', fill: 'F1F5F9' } }),
    style('Cell', { size: 20 }, { spacing: { after: 0 } }),
  ],
};

const inline = (runs, more) =>
  runs.map(({ text, newline, bold, italic, strike, code, link }) => {
    if (newline) return new TextRun({ break: 1 });
    const looks = { bold, italics: italic, strike, font: code && 'Courier New', style: link && 'Hyperlink' };
    const run = new TextRun({ text, ...looks, ...more });
    return link ? new docx.ExternalHyperlink({ link, children: [run] }) : run;
  });

function table({ rows, align, shares }) {
  const line = { style: 'single', size: 4, color: 'CBD5E1' };
  const sides = ['top', 'bottom', 'left', 'right', 'insideHorizontal', 'insideVertical'];
  const columnWidths = shares.map((share) => Math.floor(share * WIDTH));
  const cell = (runs, column, isHeader) =>
    new docx.TableCell({
      width: { size: columnWidths[column], type: 'dxa' },
      shading: isHeader ? { type: 'clear', fill: ACCENT } : undefined,
      children: [
        new Paragraph({
          style: 'Cell',
          alignment: align[column],
          keepNext: isHeader,
          children: inline(runs, isHeader && { bold: true, color: 'FFFFFF' }),
        }),
      ],
    });
  return new docx.Table({
    width: { size: WIDTH, type: 'dxa' },
    columnWidths,
    borders: Object.fromEntries(sides.map((side) => [side, line])),
    margins: { top: 60, bottom: 60, left: 110, right: 110 },
    rows: rows.map((row, index) => {
      const children = row.map((runs, column) => cell(runs, column, index === 0));
      return new docx.TableRow({ children, cantSplit: true, tableHeader: index === 0 || undefined });
    }),
  });
}

const scaleOf = ({ width, height }) => Math.min(1, WIDTH / 15 / width, 600 / height);

function figure({ data, type, width, height, alt }) {
  const scale = scaleOf({ width, height });
  const transformation = { width: width * scale, height: height * scale };
  const image = new docx.ImageRun({ data, type, transformation, altText: { name: alt, description: alt } });
  const caption = alt ? [new Paragraph({ style: 'Caption', text: alt })] : [];
  return [new Paragraph({ style: 'Normal', alignment: 'center', keepNext: alt !== '', children: [image] }), ...caption];
}

/** With these styles, an average character is 0.48 of the font's size wide, and a line is 1.3 of it high. */
function heightOfText(runs, size, width = WIDTH) {
  // Chinese and similar characters are twice as wide.
  const { length } = plainText(runs).replace(/[\u2e80-\uffef]/g, '__');
  return Math.max(Math.ceil((length * size * 4.8) / width), 1) * size * 13;
}

/** The heights of those parts of a block that a page's end does not divide. */
function heightsOf(block, title) {
  const { kind, runs, level, depth } = block;
  if (kind === 'heading') return [heightOfText(runs, HEADING_SIZES[depth - (title ? 1 : 0)]) + 300];
  if (kind === 'text') return [heightOfText(runs, 21, WIDTH - indentAt(level ?? -1)) + (block.list ? 70 : 140)];
  if (kind === 'code') return block.lines.map((text) => heightOfText([{ text }], 19));
  if (kind === 'image') return [block.height * scaleOf(block) * 15 * 1.13 + (block.alt ? 530 : 140)];
  if (kind !== 'table') return [];
  const heightOfCell = (cell, column) => heightOfText(cell, 20, block.shares[column] * WIDTH - 220) + 130;
  return [...block.rows.map((row) => Math.max(...row.map(heightOfCell))), 260];
}

/** Only a word processor knows the true count. The last page counts by how full it is. */
function estimatePages(blocks, title) {
  let [full, used] = [0, 0];
  for (const block of blocks) {
    if (block.kind === 'break') [full, used] = [full + 1, 0];
    for (const height of heightsOf(block, title)) {
      if (used > 0 && used + height > HEIGHT) [full, used] = [full + 1, 0];
      used += height;
    }
  }
  return Math.max(full + used / HEIGHT, 0.1).toFixed(1);
}

await convert('.docx', (blocks) => {
  const tops = blocks.filter(({ depth }) => depth === 1);
  const title = tops.length === 1 && blocks[0] === tops[0] ? tops[0] : undefined;
  console.log(`It fills about ${estimatePages(blocks, title)} pages.`);
  // Each list counts by itself.
  const lists = [...new Set(blocks.flatMap(({ list }) => list ?? []))];
  const config = lists.map(({ ordered, start }, index) => ({
    reference: `list${index}`,
    levels: Array.from({ length: 9 }, (_, level) => ({
      level,
      start,
      format: ordered ? 'decimal' : 'bullet',
      text: ordered ? `%${level + 1}.` : '•–'[level % 2],
      style: { paragraph: { indent: { left: indentAt(level), hanging: 320 } } },
    })),
  }));

  const write = {
    heading: (block) =>
      new Paragraph({
        heading: block === title ? 'Title' : `Heading${block.depth - (title ? 1 : 0)}`,
        children: inline(block.runs),
      }),
    text: ({ runs, quote, list, level }) =>
      new Paragraph({
        style: quote ? 'Quote' : 'Normal',
        children: inline(runs),
        ...(level !== undefined && !list && { indent: { left: indentAt(level) } }),
        ...(list && { numbering: { reference: `list${lists.indexOf(list)}`, level }, spacing: { after: 70 } }),
      }),
    code: ({ lines }) =>
      new Paragraph({ style: 'Code', children: lines.map((text, index) => new TextRun({ text, break: index && 1 })) }),
    table: (block) => [table(block), new Paragraph({ style: 'Cell' })],
    image: figure,
    break: () => new Paragraph({ children: [new docx.PageBreak()] }),
    note: () => [],
  };
  const number = new TextRun({ children: [docx.PageNumber.CURRENT], size: 18, color: '64748B' });
  const footers = {
    default: new docx.Footer({ children: [new Paragraph({ alignment: 'center', children: [number] })] }),
  };
  const children = blocks.flatMap((block) => write[block.kind](block));
  return docx.Packer.toBuffer(
    new docx.Document({
      title: title && plainText(title.runs),
      styles: STYLES,
      numbering: { config },
      sections: [{ properties: { page: { size: PAGE } }, footers, children }],
    }),
  );
});
