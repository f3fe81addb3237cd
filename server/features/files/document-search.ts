// Ripgrep cannot see into a PDF or an Office file, so it is given the text of one that a search names.
import { join } from 'node:path';
import { containerOf } from '../../workspace/documents/document.ts';
import { MAX_DOCUMENT_BYTES } from '../../workspace/documents/reader.ts';
import { readNamed } from '../../workspace/documents/show.ts';
import { readBytes } from '../../workspace/files/disk.ts';
import { type Found, MAX_FOUND_BYTES, namesListed, ripgrepText } from '../../workspace/files/ripgrep.ts';
import { readStart } from '../../workspace/files/text/large-files.ts';

const LIST_DOCUMENTS = ['--files', '--type-add=document:*.{pdf,docx,pptx,xlsx,xls,ods}', '--type=document'];
const MOST = { bytes: MAX_FOUND_BYTES, lines: Infinity, pictures: 0 };
const MOST_NAMED = 10;

/** The lines that match, each with its page. Nothing if the search does not name a document. */
export async function searchDocument({ root, start, isFile }: Found, options: string[], signal: AbortSignal) {
  const file = join(root, start);
  const bytes = isFile && containerOf(await readStart(file)) && readBytes(file, start, MAX_DOCUMENT_BYTES);
  if (!bytes) return undefined;
  const { unit, pages, rest } = await readNamed(start, bytes, { most: MOST }, signal);
  const places = pages.flatMap(({ number, text }) =>
    Array.from(text.matchAll(/\n/g), (_, index) => (unit ? `${unit} ${number}` : index + 1)),
  );
  const { output, warning } = await ripgrepText(options, pages.map(({ text }) => text).join(''), signal);
  const lines = output.replace(/(?<=^|\n)\d+/g, (line) => `${start}:${places[Number(line) - 1]}`).trimEnd();
  const hasGaps = unit === 'page' && pages.some(({ text }) => !text);
  const none = `No matches.${hasGaps ? ' Some pages have no text, and read_file shows a scan as an image.' : ''}`;
  return (rest ? '[Only the first 8 MB of its text were searched.]\n' : warning) + (lines || none);
}

/** A sentence that names the documents which a folder's search could not see into, if there are any. */
export async function unsearchedDocuments(found: Found, isOpen: (name: string) => boolean): Promise<string> {
  const listed = found.isFile ? '' : (await found.again(LIST_DOCUMENTS, [found.start])).output;
  const names = namesListed(listed).filter(isOpen).sort();
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.length > 0
    ? ` A document is searched only when it is the path: ${names.slice(0, MOST_NAMED).join(', ')}${more}.`
    : '';
}
