// Bytes as text and back. Encoding what was decoded always gives the same bytes.
import { isUtf8 } from 'node:buffer';
import { readBytes } from './disk.ts';

export const MAX_FILE_BYTES = 10 * 1024 * 1024;

export const tooLarge = (name: string): Error => new Error(`${name} is over the limit of 10 MB.`);
export const isBinary = (name: string): Error =>
  new Error(`${name} is binary, not text. Use run_command to work with it.`);

/** Latin-1 gives each byte a character of its own, so it also carries any encoding that is not known. */
type Encoding = 'UTF-8' | 'UTF-8 with BOM' | 'UTF-16LE' | 'UTF-16BE' | 'Latin-1';

export interface TextFile {
  /** Without the byte order mark. */
  text: string;
  encoding: Encoding;
}

const BOM = '\uFEFF';
const HALF_A_CHARACTER = /\p{Surrogate}/u;

/** Nothing if the bytes are not text. */
export function decode(bytes: Buffer): TextFile | undefined {
  const mark = bytes.length > 0 && bytes.length % 2 === 0 ? bytes.readUInt16BE() : 0;
  if (mark === 0xfffe || mark === 0xfeff) {
    const text = (mark === 0xfffe ? bytes : Buffer.from(bytes).swap16()).toString('utf16le', 2);
    if (text.includes('\0') || HALF_A_CHARACTER.test(text)) return undefined;
    return { text, encoding: mark === 0xfffe ? 'UTF-16LE' : 'UTF-16BE' };
  }
  if (bytes.includes(0)) return undefined;
  if (!isUtf8(bytes)) return { text: bytes.toString('latin1'), encoding: 'Latin-1' };
  return withoutMark({ text: bytes.toString(), encoding: 'UTF-8' });
}

/** Takes a byte order mark at the start of the text as part of the encoding. */
export function withoutMark({ text, encoding }: TextFile): TextFile {
  if (!text.startsWith(BOM) || encoding === 'Latin-1') return { text, encoding };
  return { text: text.slice(1), encoding: encoding === 'UTF-8' ? 'UTF-8 with BOM' : encoding };
}

export function encode(text: string, encoding: Encoding): Buffer {
  if (HALF_A_CHARACTER.test(text)) throw new Error('The change leaves half a character. Send whole characters.');
  if (encoding === 'UTF-8') return Buffer.from(text);
  if (encoding === 'UTF-8 with BOM') return Buffer.from(BOM + text);
  if (encoding === 'UTF-16LE') return Buffer.from(BOM + text, 'utf16le');
  if (encoding === 'UTF-16BE') return Buffer.from(BOM + text, 'utf16le').swap16();
  const foreign = /[\u0100-\u{10FFFF}]/u.exec(text);
  if (!foreign) return Buffer.from(text, 'latin1');
  throw new Error(`The file is not UTF-8 and cannot hold "${foreign[0]}". Do without it, or convert the file first.`);
}

/** Reads a real path, which errors call `name`. Nothing if there is no such file. */
export function readText(file: string, name: string): TextFile | undefined {
  const bytes = readBytes(file, name, MAX_FILE_BYTES);
  const found = bytes && decode(bytes);
  if (bytes && !found) throw isBinary(name);
  return found;
}
