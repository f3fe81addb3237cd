// node make-pptx.mjs INPUT.md OUTPUT.pptx
import { createRequire } from 'node:module';
import JSZip from 'jszip';
import { convert, plainText } from '../../markdown.mjs';

// Its ES module build does not load in every Node 20.
const Deck = createRequire(import.meta.url)('pptxgenjs');

const [ACCENT, INK, MUTED] = ['1F3A5F', '1E293B', '64748B'];
// Lengths are in inches, and font sizes in points.
const BODY = { x: 0.7, y: 1.6, w: 11.93, h: 5.2 };
const GAP = 0.3;
const SIZES = [24, 22, 20, 18, 16, 14];

const placeholder = (name, type, options) => ({
  placeholder: { options: { name, type, align: 'left', margin: 0, ...options }, text: '' },
});
const MASTERS = [
  {
    title: 'Cover',
    background: { color: ACCENT },
    objects: [
      placeholder('title', 'title', {
        ...BODY,
        y: 1.4,
        h: 2.4,
        fontSize: 44,
        bold: true,
        color: 'FFFFFF',
        valign: 'bottom',
      }),
    ],
  },
  {
    title: 'Content',
    objects: [
      { rect: { x: 0, y: 0, w: 0.18, h: 7.5, fill: { color: ACCENT } } },
      placeholder('title', 'title', {
        ...BODY,
        y: 0.35,
        h: 1.1,
        fontSize: 30,
        bold: true,
        color: ACCENT,
        valign: 'middle',
      }),
    ],
    slideNumber: { x: 12.3, y: 6.95, fontSize: 12, color: MUTED },
  },
];

const inline = (runs, more) =>
  runs.flatMap(({ text, newline, bold, italic, strike, code, link }, index) => {
    const looks = { bold, italic, strike, fontFace: code && 'Courier New', hyperlink: link && { url: link } };
    return newline ? [] : { text, options: { ...looks, softBreakBefore: runs[index - 1]?.newline, ...more } };
  });

/** An estimate, as only the viewer knows its fonts. Chinese and similar characters are twice as wide. */
const heightOf = (runs, width, size) =>
  runs
    .map(({ text = '\n', code }) => text.replace(code ? /.{4}/g : /[\u2e80-\uffef]/g, '$&_'))
    .join('')
    .split('\n')
    .reduce((sum, line) => sum + (Math.ceil((line.length * size * 0.5) / 72 / width || 1) * size * 1.2) / 72, 0);

/** A part has a `height` and can `draw` itself. Consecutive paragraphs make one. */
function textPart(blocks, width, size, color) {
  const heights = blocks.map(({ runs, level = -1 }) => heightOf(runs, width - (level + 1) * 0.4, size) + size / 144);
  const runs = blocks.flatMap(({ kind, runs, list, level, quote }) => {
    const bullet = list && (list.ordered ? { type: 'number', numberStartAt: list.start, indent: 32 } : { indent: 22 });
    const parts = inline(runs, { ...(kind === 'heading' && { bold: true }), ...(quote && { italic: true }) });
    if (parts.length === 0) return [];
    Object.assign(parts[0].options, { bullet, indentLevel: level, paraSpaceAfter: size / 2 });
    parts.at(-1).options.breakLine = true;
    return parts;
  });
  return {
    height: heights.reduce((sum, height) => sum + height),
    draw: (slide, box) => slide.addText(runs, { ...box, fontSize: size, color, valign: 'top', margin: 0 }),
  };
}

function tablePart({ rows, align, shares }, width, size) {
  const fontSize = size - 3;
  const colW = shares.map((share) => share * width);
  const rowH = rows.map((row) => Math.max(...row.map((runs, at) => heightOf(runs, colW[at] - 0.2, fontSize))) + 0.2);
  const cells = rows.map((row, index) =>
    row.map((runs, column) => ({
      text: runs.length > 0 ? inline(runs, index ? { color: INK } : { bold: true, color: 'FFFFFF' }) : '',
      options: { align: align[column], fill: { color: index ? ['F1F5F9', 'FFFFFF'][index % 2] : ACCENT } },
    })),
  );
  const looks = { fontSize, valign: 'middle', border: { pt: 0.5, color: 'CBD5E1' } };
  return {
    height: rowH.reduce((sum, height) => sum + height),
    draw: (slide, box) => slide.addTable(cells, { ...box, ...looks, colW, rowH }),
  };
}

function codePart({ lines }, width, size) {
  const text = lines.join('\n');
  const looks = { fontFace: 'Courier New', fontSize: size - 4, color: INK, fill: { color: 'F1F5F9' }, margin: 10 };
  return {
    height: heightOf([{ text, code: true }], width - 0.3, size - 4) + 0.3,
    draw: (slide, box) => slide.addText(text, { ...box, ...looks }),
  };
}

/** Stacks the blocks in `area` at the largest size that fits. False if none does. */
function drawBlocks(slide, blocks, area, color) {
  const groups = [];
  for (const block of blocks) {
    if (block.runs && groups.at(-1)?.[0].runs) groups.at(-1).push(block);
    else groups.push([block]);
  }
  for (const size of SIZES) {
    const parts = groups.map((group) =>
      group[0].runs
        ? textPart(group, area.w, size, color)
        : { table: tablePart, code: codePart }[group[0].kind](group[0], area.w, size),
    );
    if (parts.reduce((sum, { height }) => sum + height + GAP, -GAP) > area.h) continue;
    let { y } = area;
    for (const { height, draw } of parts) {
      draw(slide, { ...area, y, h: height });
      y += height + GAP;
    }
    return true;
  }
  return false;
}

function drawImage(slide, { data, type, width, height, alt }, area) {
  const scale = Math.min(area.w / width, area.h / height);
  const [w, h] = [width * scale, height * scale];
  const source = `image/${type === 'jpg' ? 'jpeg' : type};base64,${data.toString('base64')}`;
  slide.addImage({ data: source, altText: alt, x: area.x + (area.w - w) / 2, y: area.y, w, h });
}

function addSlide(deck, { title, blocks }) {
  const images = blocks.filter(({ kind }) => kind === 'image');
  const notes = blocks.filter(({ kind }) => kind === 'note');
  const rest = blocks.filter(({ kind }) => kind !== 'image' && kind !== 'note');
  const isCover = title?.depth === 1 && images.length === 0 && rest.every(({ kind, list }) => kind === 'text' && !list);
  const name = title ? plainText(title.runs) : '';
  const slide = deck.addSlide({ masterName: isCover ? 'Cover' : 'Content' });
  slide.addText(name, { placeholder: 'title' });
  slide.addNotes(notes.map(({ text }) => text).join('\n'));

  // A chart's own text is hard to read at half a slide's width, so a wide image gets more if the text allows.
  const isWide = images.length === 1 && images[0].width > images[0].height * 1.3;
  const widths = images.length > 0 ? (isWide ? [0.35, 0.5] : [0.5]).map((share) => share * (BODY.w - GAP)) : [BODY.w];
  const area = isCover ? { ...BODY, y: 4.1, h: 2.7 } : BODY;
  const taken = widths.find((w) => drawBlocks(slide, rest, { ...area, w }, isCover ? 'CBD5E1' : INK));
  if (!taken) throw new Error(`The slide "${name}" holds too much. Split it, or move detail into its notes.`);
  // Images stand side by side, or above one another beside the text.
  const [start, length] = rest.length > 0 ? ['y', 'h'] : ['x', 'w'];
  const frame = rest.length > 0 ? { ...BODY, x: BODY.x + taken + GAP, w: BODY.w - taken - GAP } : BODY;
  const step = (frame[length] + GAP) / images.length;
  for (const [index, image] of images.entries())
    drawImage(slide, image, { ...frame, [start]: frame[start] + index * step, [length]: step - GAP });
}

/** The library repeats a paragraph's properties before each run, and the repeats take its bullet away. */
async function withoutRepeats(bytes) {
  const zip = await JSZip.loadAsync(bytes);
  for (const slide of zip.file(/^ppt\/slides\/slide\d+\.xml$/)) {
    const xml = await slide.async('string');
    zip.file(slide.name, xml.replace(/(?<=<\/a:r>|<a:br\/>)<a:pPr[^>]*?(\/>|>.*?<\/a:pPr>)/g, ''));
  }
  return zip.generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' });
}

await convert('.pptx', async (blocks) => {
  const slides = [{ blocks: [] }];
  for (const block of blocks) {
    if (block.kind === 'break') slides.push({ blocks: [] });
    else if (block.depth <= 2) slides.push({ title: block, blocks: [] });
    else slides.at(-1).blocks.push(block);
  }
  const filled = slides.filter(({ title, blocks }) => title || blocks.length > 0);
  const deck = Object.assign(new Deck(), { layout: 'LAYOUT_WIDE', author: '', company: '', subject: '' });
  deck.title = plainText(filled[0]?.title?.runs ?? []);
  deck.theme = { headFontFace: 'Arial', bodyFontFace: 'Arial' };
  for (const master of MASTERS) deck.defineSlideMaster(master);
  for (const slide of filled) addSlide(deck, slide);
  return withoutRepeats(await deck.write({ outputType: 'nodebuffer' }));
});
