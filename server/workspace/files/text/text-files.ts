// Bytes as text and back.
import { isUtf8 } from 'node:buffer';
import { readBytes } from '../disk.ts';
import { guessEncoding, guessUtf16, iconv, LATIN_1 } from './encodings.ts';

export const MAX_FILE_BYTES = 10 * 1024 * 1024;

export const tooLarge = (name: string): Error => new Error(`${name} is over the limit of 10 MB.`);
export const isBinary = (name: string): Error =>
  new Error(`${name} is binary, not text. Use run_command to work with it.`);

export interface Format {
  encoding: string;
  /** The file starts with a byte order mark. */
  hasMark: boolean;
  /** The same as `encoding`, if that was guessed or given. Absent if the bytes leave no doubt. */
  assumedEncoding?: string;
}

export interface TextFile extends Format {
  /** Without the byte order mark. */
  text: string;
  bytes: Buffer;
}

export const BOM = '\uFEFF';
const HALF_A_CHARACTER = /\p{Surrogate}/u;
const MARKS = Object.entries({ efbbbf: 'UTF-8', fffe: 'UTF-16LE', feff: 'UTF-16BE' });

/** The format of a file that starts with `bytes`, or nothing if they are not text. `known` saves a guess. */
export function formatOf(bytes: Buffer, known?: string): Format | undefined {
  const [, marked] = MARKS.find(([mark]) => bytes.toString('hex', 0, 3).startsWith(mark)) ?? [];
  if (marked) return { encoding: marked, hasMark: true };
  const hasNul = bytes.includes(0);
  // This comes before `known`, since the file may have been converted meanwhile.
  if (!hasNul && isUtf8(bytes)) return { encoding: 'UTF-8', hasMark: false };
  const encoding = known ?? (hasNul ? guessUtf16(bytes) : guessEncoding(bytes));
  return encoding ? { encoding, hasMark: false, assumedEncoding: encoding } : undefined;
}

export const decodeAs = (bytes: Buffer, encoding: string): string =>
  encoding === 'UTF-8' ? bytes.toString() : iconv().decode(bytes, encoding, { stripBOM: false });

export const encodeAs = (text: string, encoding: string): Buffer =>
  encoding === 'UTF-8' ? Buffer.from(text) : Buffer.from(iconv().encode(text, encoding, { addBOM: false }));

/** Nothing if the bytes are not text. */
export function decode(bytes: Buffer, known?: string): TextFile | undefined {
  const format = formatOf(bytes, known);
  if (!format) return undefined;
  const text = decodeAs(bytes, format.encoding).slice(format.hasMark ? BOM.length : 0);
  return text.includes('\0') || HALF_A_CHARACTER.test(text) ? undefined : { ...format, text, bytes };
}

const splitLines = (text: string): string[] => text.split(/(?<=\n)/);

const isLossless = (bytes: Buffer, encoding: string): boolean =>
  encodeAs(decodeAs(bytes, encoding), encoding).equals(bytes);

/**
 * Text loses stray bytes, and which of two codes stood for a character. So the lines that `text` shares with `old` are
 * given the bytes that they had, and a change within a line that would lose any is refused.
 */
function withOldLines(text: string, { bytes, encoding }: TextFile): Buffer {
  const unused = new Map<string, Buffer[]>();
  for (const line of splitLines(bytes.toString('latin1')).reverse()) {
    const own = Buffer.from(line, 'latin1');
    const key = decodeAs(own, encoding);
    if (!unused.get(key)?.push(own)) unused.set(key, [own]);
  }
  const lines = splitLines(text).map((line) => unused.get(line)?.pop() ?? line);
  const lost = [...unused].filter(([, gone]) => gone.some((own) => !isLossless(own, encoding)));
  const inDoubt = new Set(lost.flatMap(([line]) => line.match(/\P{ASCII}/gu) ?? []));
  if (lines.some((line) => typeof line === 'string' && [...line].some((each) => inDoubt.has(each))))
    throw strayBytes(encoding);
  return Buffer.concat(lines.map((line) => (typeof line === 'string' ? encodeAs(line, encoding) : line)));
}

const strayBytes = (encoding: string): Error =>
  new Error(
    `Nothing was written: a changed line has bytes that ${encoding} would not keep. Read the file with the right encoding, or with ${LATIN_1} to edit around them.`,
  );

/** The bytes of a file that holds `text` in place of `old`, in the same format. A new file is UTF-8. */
export function encode(text: string, old?: TextFile): Buffer {
  if (HALF_A_CHARACTER.test(text)) throw new Error('The change leaves half a character. Send whole characters.');
  if (!old) return Buffer.from(text);
  const { encoding } = old;
  const mark = old.hasMark ? BOM : '';
  const bytes = isLossless(old.bytes, encoding) ? encodeAs(mark + text, encoding) : withOldLines(mark + text, old);
  if (decodeAs(bytes, encoding) === mark + text) return bytes;
  const foreign = [...new Set(text)].find(
    (each) => !old.text.includes(each) && decodeAs(encodeAs(each, encoding), encoding) !== each,
  );
  if (!foreign) throw strayBytes(encoding);
  throw new Error(
    `The file is in ${encoding}, which cannot hold "${foreign}". Do without it, or convert the file first.`,
  );
}

/** Reads a real path, which errors call `name`. Nothing if there is no such file. */
export function readText(file: string, name: string, knownEncoding?: string): TextFile | undefined {
  const bytes = readBytes(file, name, MAX_FILE_BYTES);
  const found = bytes && decode(bytes, knownEncoding);
  if (bytes && !found) throw isBinary(name);
  return found;
}
