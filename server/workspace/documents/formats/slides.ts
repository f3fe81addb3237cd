// PowerPoint files: each slide's title, text, tables and charts, then its speaker notes and comments.
import { type Document, type NotePicture, numbered } from '../document.ts';
import type { Archive } from './archive.ts';
import { asRow, loadGraphics, loadPictures, MERGED, paragraphsIn, textOfParagraph } from './drawings.ts';
import { child, type Element, findAll, isTrue } from './xml.ts';

const placeholderOf = (shape: Element): string | undefined => child(shape, 'nvSpPr', 'nvPr', 'ph')?.attributes.type;
const isTitle = (shape: Element): boolean => ['title', 'ctrTitle'].includes(placeholderOf(shape) ?? '');

function textOfCell(cell: Element): string {
  if (isTrue(cell.attributes.hMerge)) return MERGED.left;
  return isTrue(cell.attributes.vMerge) ? MERGED.above : paragraphsIn(cell).join('\n');
}

function linesOfShape(shape: Element, graphicsIn: (element: Element) => string[]): string[] {
  if (shape.name === 'graphicFrame')
    return [...findAll(shape, 'tr').map((row) => asRow(findAll(row, 'tc').map(textOfCell))), ...graphicsIn(shape)];
  if (placeholderOf(shape) === 'sldNum') return [];
  return findAll(shape, 'p').flatMap((paragraph) => {
    const text = textOfParagraph(paragraph);
    const level = Number(child(paragraph, 'pPr')?.attributes.lvl ?? 0);
    return text.trim() ? (isTitle(shape) ? '# ' : '  '.repeat(level)) + text : [];
  });
}

async function linesOfSlide(archive: Archive, part: string, notePicture: NotePicture): Promise<string[]> {
  const slide = await archive.xml(part);
  const links = await archive.linksOf(part);
  const graphicsIn = await loadGraphics(archive, part);
  const lineOfPicture = await loadPictures(archive, part, notePicture);
  const shapes = findAll(slide, 'sp', 'pic', 'graphicFrame').sort((a, b) => Number(isTitle(b)) - Number(isTitle(a)));
  const notes = findAll(await archive.optionalXml(links.ofType('notesSlide')[0]), 'sp')
    .filter((shape) => !placeholderOf(shape) || placeholderOf(shape) === 'body')
    .flatMap(paragraphsIn);
  const comments = findAll(await archive.optionalXml(links.ofType('comments')[0]), 'cm').map(
    (comment) => `[Comment] ${child(comment, 'text')?.text ?? paragraphsIn(comment).join(' ')}`,
  );
  return [
    ...(isTrue(slide?.attributes.show ?? '1') ? [] : ['[This slide is hidden.]']),
    ...shapes.flatMap((shape) => (shape.name === 'pic' ? lineOfPicture(shape) : linesOfShape(shape, graphicsIn))),
    ...(notes.length > 0 ? ['[Speaker notes]', ...notes] : []),
    ...comments,
  ];
}

export async function openSlides(archive: Archive, main: string, notePicture: NotePicture): Promise<Document> {
  const links = await archive.linksOf(main);
  // The parts' own names keep the order in which the slides were made, not the one in which they are shown.
  const listed = child(await archive.xml(main), 'sldIdLst')?.children ?? [];
  const parts = listed.map(({ attributes }) => links.target(attributes.id));
  return {
    kind: 'A presentation',
    unit: 'slide',
    count: parts.length,
    async *lines(page, from) {
      yield* numbered(await linesOfSlide(archive, parts[page - 1] ?? '', notePicture), from);
    },
  };
}
