// Tells a document's format from its content. Each format's libraries load only for a file of that format.
import { containerOf, type Document, LOCKED, NO_DOCUMENT, type NotePicture, saveAs, Unreadable } from '../document.ts';
import { parseXml } from './xml.ts';

const openOtherWorkbook = async (bytes: Buffer): Promise<Document> =>
  (await import('./other-workbooks.ts')).openOtherWorkbook(bytes);

async function openZip(bytes: Buffer, notePicture: NotePicture): Promise<Document> {
  const archive = await (await import('./archive.ts')).openArchive(bytes);
  const type = archive.has('mimetype') ? await archive.text('mimetype') : '';
  if (type.includes('opendocument.text')) throw saveAs("LibreOffice Writer's format", '.docx');
  if (type.includes('opendocument.presentation')) throw saveAs("LibreOffice Impress's format", '.pptx');
  if (type.includes('opendocument.spreadsheet')) {
    if ((await archive.text('META-INF/manifest.xml')).includes('encryption-data')) throw new Unreadable(LOCKED);
    return openOtherWorkbook(bytes);
  }
  const [main] = (await archive.linksOf('')).ofType('officeDocument');
  if (!main) throw new Unreadable(NO_DOCUMENT);
  if (main.endsWith('.bin')) throw saveAs("Excel's binary format", '.xlsx');
  const root = parseXml((await archive.chunks(main).next()).value ?? '')?.name;
  if (root === 'document') return (await import('./word.ts')).openWord(archive, main, notePicture);
  if (root === 'presentation') return (await import('./slides.ts')).openSlides(archive, main, notePicture);
  if (root === 'workbook') return (await import('./workbook.ts')).openWorkbook(archive, main, notePicture);
  throw new Unreadable(NO_DOCUMENT);
}

export async function openDocument(bytes: Buffer, notePicture: NotePicture = (note) => note): Promise<Document> {
  const container = containerOf(bytes);
  if (container === 'pdf') return (await import('./pdf.ts')).openPdf(bytes);
  if (container === 'zip') return openZip(bytes, notePicture);
  return openOtherWorkbook(bytes);
}
