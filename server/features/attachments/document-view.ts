// A page of a workspace's document for the user to see, with no secret in it.
import { hash } from 'node:crypto';
import type { Block, DocumentView } from '../../../shared/api/documents.ts';
import type { Host } from '../../app/feature.ts';
import { holdsSecret, redact } from '../../platform/secrets/secrets.ts';
import { containerOf, NO_DOCUMENT, Unreadable } from '../../workspace/documents/document.ts';
import { viewDocument } from '../../workspace/documents/reader.ts';
import { refusalFor } from '../../workspace/documents/show.ts';
import type { View } from '../../workspace/documents/view.ts';
import { decode } from '../../workspace/files/text/text-files.ts';
import type { TeamFolder } from './locate.ts';
import { contentOf } from './preview.ts';
import { recentReads } from './recent-reads.ts';

/** Many programs export CSV under the name of an old workbook. */
const TABLE = /\.(csv|tsv|xls)$/i;

const recentOutline = recentReads<View>(32);

async function read(bytes: Buffer, page?: number): Promise<View> {
  if (containerOf(bytes)) return viewDocument(bytes, page);
  const text = decode(bytes)?.text;
  if (text === undefined) throw new Unreadable(NO_DOCUMENT);
  return viewDocument(Buffer.from(text), page);
}

function withoutSecrets(block: Block, secrets: readonly string[]): Block {
  const clean = (text: string): string => redact(text, secrets);
  switch (block.type) {
    case 'text':
      return { ...block, text: clean(block.text) };
    case 'table':
      return { ...block, rows: block.rows.map((cells) => cells.map(clean)) };
    case 'sheet':
      return { ...block, rows: block.rows.map((row) => ({ ...row, cells: row.cells.map(clean) })) };
    case 'page':
    case 'picture': {
      // A secret cannot be redacted in an image, so the text takes its place. A long one may run over a line's end.
      const joined = block.text.replaceAll('\n', '');
      const isClean = !holdsSecret(joined, secrets) && !holdsSecret(atob(block.image.data), secrets);
      const text = clean(block.text);
      return isClean ? block : { type: 'text', text: text === block.text ? clean(joined) : text };
    }
  }
}

export async function documentOf(host: Host, folder: TeamFolder, path: string, page?: number): Promise<DocumentView> {
  const bytes = contentOf(host, folder, path);
  if (!containerOf(bytes) && !TABLE.test(path))
    throw refusalFor(path, new Unreadable('it is not a PDF, Word, PowerPoint, Excel or CSV file.'));
  const version = hash('sha256', bytes).slice(0, 32);
  const view = await (page ? read(bytes, page) : recentOutline(version, () => read(bytes))).catch((error) => {
    throw refusalFor(path, error);
  });
  const secrets = host.secrets();
  const blocks = view.blocks.map((block) => withoutSecrets(block, secrets));
  const sheets = view.sheets?.map((sheet) => ({ ...sheet, name: redact(sheet.name, secrets) }));
  const redacted = JSON.stringify([blocks, sheets]) !== JSON.stringify([view.blocks, view.sheets]);
  return { version, unit: view.unit, count: view.count, sheets, blocks, isCut: view.isCut, redacted };
}
