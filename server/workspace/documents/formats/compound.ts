// A compound file: the small file system that holds an Office file from before 2007, or one with a password.
import CFB from 'cfb';
import { LOCKED, NO_DOCUMENT, saveAs, Unreadable } from '../document.ts';

const RECORDS = { password: 0x2f, writeProtection: 0x86, excel97: 0x600 };

function requireReadable(workbook: Buffer): void {
  if (workbook.readUInt16LE(4) !== RECORDS.excel97) throw saveAs('an early format of Excel', '.xlsx');
  // Each record starts with its type and its length. A password's is among the first.
  let at = 4 + workbook.readUInt16LE(2);
  if (workbook.readUInt16LE(at) === RECORDS.writeProtection) at += 4;
  if (workbook.readUInt16LE(at) === RECORDS.password) throw new Unreadable(LOCKED);
}

/** The records of an .xls file's own workbook. */
export function workbookStreamOf(bytes: Buffer): Buffer {
  // Some programs leave the last sector short.
  const file = CFB.parse(Buffer.concat([bytes], Math.ceil(bytes.length / 512) * 512));
  const stream = (name: string) => CFB.find(file, `/${name}`)?.content;
  if (stream('EncryptedPackage')) throw new Unreadable(LOCKED);
  if (stream('PowerPoint Document')) throw saveAs('the format of PowerPoint 97 to 2003', '.pptx');
  if (stream('WordDocument')) throw saveAs('the format of Word 97 to 2003', '.docx');
  const content = stream('Workbook') ?? stream('Book');
  if (!content) throw new Unreadable(NO_DOCUMENT);
  const workbook = Buffer.from(content);
  requireReadable(workbook);
  return workbook;
}

/** An .xls file with nothing embedded in it. The workbook library would take an embedded workbook for the file's own. */
export function compoundOf(workbook: Buffer): Buffer {
  const bare = CFB.utils.cfb_new();
  CFB.utils.cfb_add(bare, 'Workbook', workbook);
  return CFB.write(bare, { type: 'buffer' });
}
