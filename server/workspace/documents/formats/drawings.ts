// What Word, PowerPoint and Excel files share: tables, charts, diagrams and pictures, as text.
import type { NotePicture } from '../document.ts';
import type { Archive } from './archive.ts';
import { child, type Element, findAll } from './xml.ts';

/**
 * A cell's text on one line, so that a row stays a line. Only a bar between spaces looks like a cell's end. To escape one
 * inside a word would hide that word from searches, and from redaction if it is a secret.
 */
export const asCell = (text: string): string => text.replace(/(?<!\S)\|(?!\S)/g, '\\|').replace(/\r\n?|\n/g, '<br>');
export const asRow = (cells: string[]): string => `| ${cells.map(asCell).join(' | ')} |`;

/** The cells that `asRow` was given, if `line` is such a row. */
export const cellsOfRow = (line: string): string[] | undefined =>
  /^\| (.*) \|$/s
    .exec(line)?.[1]
    ?.split(' | ')
    .map((cell) => cell.replace(/(?<!\S)\\\|(?!\S)/g, '|').replaceAll('<br>', '\n'));

/** What stands in a table's cell that is merged with its neighbour. */
export const MERGED = { left: '←', above: '↑' };

export const textOfParagraph = (paragraph: Element): string =>
  findAll(paragraph, 't', 'br')
    .map(({ name, text }) => (name === 'br' ? '\n' : text))
    .join('');

export const paragraphsIn = (element: Element | undefined): string[] =>
  findAll(element, 'p')
    .map(textOfParagraph)
    .filter((text) => text.trim());

/** `properties` is the element that holds a picture's description. */
export function pictureNote(properties: Element | undefined): string {
  const description = properties?.attributes.descr?.replace(/\s+/g, ' ').trim();
  return description ? `[Picture: ${description}]` : '[Picture]';
}

/** The result gives the line that stands for a picture of `part`, a slide or a sheet's drawing. */
export async function loadPictures(
  archive: Archive,
  part: string,
  notePicture: NotePicture,
): Promise<(picture: Element) => string> {
  const links = await archive.linksOf(part);
  return (picture) =>
    notePicture(pictureNote(child(picture, 'nvPicPr', 'cNvPr')), () =>
      archive.binary(links.target(child(picture, 'blipFill', 'blip')?.attributes.embed)),
    );
}

/** A chart keeps a copy of its data, which is given as a table with a row for each series. */
function linesOfChart(root: Element | undefined): string[] {
  function pointsOf(series: Element, ...names: string[]): string[] {
    const data = series.children.find(({ name }) => names.includes(name));
    const points: string[] = [];
    for (const point of findAll(findAll(data, 'lvl')[0] ?? data, 'pt'))
      points[Number(point.attributes.idx)] = child(point, 'v')?.text ?? '';
    return Array.from(points, (point) => point ?? '');
  }
  const title = paragraphsIn(child(root, 'chart', 'title')).join(' ');
  const rows = findAll(root, 'ser').flatMap((series) => [
    asRow(['', ...pointsOf(series, 'cat', 'xVal')]),
    asRow([findAll(child(series, 'tx'), 'v')[0]?.text ?? '', ...pointsOf(series, 'val', 'yVal')]),
  ]);
  return [title ? `[Chart: ${title}]` : '[Chart]', ...new Set(rows)];
}

/** Loads the charts and diagrams that `part` links to. The result gives the lines of those that an element shows. */
export async function loadGraphics(archive: Archive, part: string): Promise<(element: Element) => string[]> {
  const links = await archive.linksOf(part);
  const lines = new Map<string | undefined, string[]>();
  for (const chart of links.ofType('chart')) lines.set(chart, linesOfChart(await archive.optionalXml(chart)));
  for (const diagram of links.ofType('diagramData'))
    lines.set(diagram, ['[Diagram]', ...paragraphsIn(await archive.optionalXml(diagram))]);
  return (element) =>
    findAll(element, 'chart', 'relIds').flatMap(
      ({ attributes: { id, dm } }) => lines.get(links.target(dm ?? id)) ?? [],
    );
}
