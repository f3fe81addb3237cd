// Tells a document's format from its content. Each format's libraries load only for a file of that format.
import { containerOf, type Document, LOCKED, NO_DOCUMENT, Unreadable } from '../document.ts';
import { parseXml } from './xml.ts';

const openOtherWorkbook = async (bytes: Buffer): Promise<Document> =>
  (await import('./other-workbooks.ts')).openOtherWorkbook(bytes);

const saveAs = (format: string, extension: string): Error =>
  new Unreadable(`it is in ${format}. Save it as ${extension} or PDF.`);

async function openZip(bytes: Buffer): Promise<Document> {
  const archive = await (await import('./archive.ts')).openArchive(bytes);
  if (archive.has('mimetype') && (await archive.text('mimetype')).includes('opendocument.spreadsheet')) {
    if ((await archive.text('META-INF/manifest.xml')).includes('encryption-data')) throw new Unreadable(LOCKED);
    return openOtherWorkbook(bytes);
  }
  const [main] = (await archive.linksOf('')).ofType('officeDocument');
  if (!main) throw new Unreadable(NO_DOCUMENT);
  if (main.endsWith('.bin')) throw saveAs("Excel's binary format", '.xlsx');
  const root = parseXml((await archive.chunks(main).next()).value ?? '')?.name;
  if (root === 'document') return (await import('./word.ts')).openWord(archive, main);
  if (root === 'presentation') return (await import('./slides.ts')).openSlides(archive, main);
  if (root === 'workbook') return (await import('./workbook.ts')).openWorkbook(archive, main);
  throw new Unreadable(NO_DOCUMENT);
}

function openCompound(bytes: Buffer): Promise<Document> {
  // The name of each stream is in UTF-16, at the start of a directory entry of 128 bytes.
  function has(stream: string): boolean {
    const name = Buffer.from(`${stream}\0`, 'utf16le');
    let at = bytes.indexOf(name);
    while (at > 0 && at % 128 !== 0) at = bytes.indexOf(name, at + 1);
    return at > 0;
  }
  if (has('EncryptedPackage')) throw new Unreadable(LOCKED);
  if (has('PowerPoint Document')) throw saveAs('the format of PowerPoint 97 to 2003', '.pptx');
  if (has('WordDocument')) throw saveAs('the format of Word 97 to 2003', '.docx');
  if (has('Workbook')) return openOtherWorkbook(bytes);
  if (has('Book') || has('BOOK') || has('WORKBOOK')) throw saveAs('an early format of Excel', '.xlsx');
  throw new Unreadable(NO_DOCUMENT);
}

export async function openDocument(bytes: Buffer): Promise<Document> {
  const container = containerOf(bytes);
  if (container === 'pdf') return (await import('./pdf.ts')).openPdf(bytes);
  return container === 'zip' ? openZip(bytes) : openCompound(bytes);
}
