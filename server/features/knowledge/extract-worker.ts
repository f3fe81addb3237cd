// Takes the text out of one PDF or Word file, on a thread that can be ended. Import it dynamically, to keep it a file of its own.
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';

export const file = new URL(import.meta.url);

async function pagesOfPdf(data: Uint8Array): Promise<string[]> {
  // It stays out of the bundle, since it loads files that lie beside it.
  const { getDocument }: typeof import('pdfjs-dist') = await import(
    import.meta.resolve('pdfjs-dist/legacy/build/pdf.mjs')
  );
  // Many CJK files name a standard character map in place of holding their own.
  const cMapUrl = `${dirname(fileURLToPath(import.meta.resolve('pdfjs-dist/package.json')))}/cmaps/`;
  const pdf = await getDocument({ data, cMapUrl, isEvalSupported: false, verbosity: 0 }).promise;
  const pages: string[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    pages.push(items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join(''));
  }
  return pages;
}

async function textOfWord(data: Uint8Array): Promise<string[]> {
  const { default: mammoth } = await import('mammoth');
  return [(await mammoth.extractRawText({ buffer: Buffer.from(data) })).value];
}

/** The libraries' own messages speak of the formats' insides. */
function faultOf(error?: Error): string {
  if (error?.name === 'PasswordException') return 'it is locked with a password. Upload a copy that has none.';
  const kind = workerData.isPdf ? 'a PDF' : 'a Word document';
  return `it is damaged, or is not ${kind}. Save it again from the program that made it.`;
}

if (parentPort) {
  const extract = workerData.isPdf ? pagesOfPdf : textOfWord;
  void extract(workerData.bytes).then(
    (pages) => parentPort?.postMessage({ pages }),
    (error) => parentPort?.postMessage({ fault: faultOf(error) }),
  );
}
