// Reads a part of a file that is too large to hold.
import { closeSync, fstatSync, read } from 'node:fs';
import { promisify } from 'node:util';
import { openReal } from '../disk.ts';
import { toPath } from '../paths.ts';
import { BOM, decodeAs, encodeAs, formatOf } from './text-files.ts';

const START_BYTES = 64 * 1024;
const CHUNK_BYTES = 1024 * 1024;

interface OpenFile {
  size: number;
  read(position: number, length: number): Promise<Buffer>;
}

async function withFile<Result>(file: string, use: (open: OpenFile) => Promise<Result>): Promise<Result> {
  const descriptor = openReal(toPath(file));
  try {
    return await use({
      size: fstatSync(descriptor).size,
      async read(position, length) {
        const { buffer, bytesRead } = await promisify(read)(
          descriptor,
          Buffer.allocUnsafe(length),
          0,
          length,
          position,
        );
        return buffer.subarray(0, bytesRead);
      },
    });
  } finally {
    closeSync(descriptor);
  }
}

/** Enough of a regular file's start to tell what it is. */
export const readStart = (file: string, length = START_BYTES): Promise<Buffer> =>
  withFile(file, (open) => open.read(0, Math.min(length, open.size)));

/** The position after each line end in a chunk that starts a whole number of characters into the file. */
function lineStartsIn(chunk: Buffer, lineEnd: Buffer): number[] {
  const starts: number[] = [];
  // A search for a number is much the quickest.
  const wanted = lineEnd.length === 1 ? (lineEnd[0] as number) : lineEnd;
  for (let at = chunk.indexOf(wanted); at >= 0; at = chunk.indexOf(wanted, at + 1))
    if (at % lineEnd.length === 0) starts.push(at + lineEnd.length);
  return starts;
}

/** Where a line starts, and its number. That is the nearest one if the file has too few. Line -1 is the last. */
async function findLine(open: OpenFile, line: number, lineEnd: Buffer, signal: AbortSignal) {
  const chunks = Math.ceil(open.size / CHUNK_BYTES);
  let found = { position: 0, line: line > 0 ? 1 : 0 };
  for (let index = 0; index < chunks && found.line !== line; index++) {
    signal.throwIfAborted();
    const base = (line > 0 ? index : chunks - 1 - index) * CHUNK_BYTES;
    const starts = lineStartsIn(await open.read(base, CHUNK_BYTES), lineEnd);
    // No line follows the file's last line end.
    if (base + (starts.at(-1) ?? 0) >= open.size) starts.pop();
    const passed = Math.min(starts.length, Math.abs(line - found.line));
    const start = starts.at(line > 0 ? passed - 1 : -passed);
    if (start) found = { position: base + start, line: found.line + passed * Math.sign(line) };
  }
  return line < found.line ? { position: 0, line: found.line - 1 } : found;
}

export interface Stretch {
  text: string;
  encoding: string;
  /** The number of the line with which it starts. */
  line: number;
}

/** About `length` bytes of a regular file from the start of a line, as text. Nothing if the file is not text. */
export function readStretch(
  file: string,
  { line, length, known, signal }: { line: number; length: number; known?: string; signal: AbortSignal },
): Promise<Stretch | undefined> {
  return withFile(file, async (open) => {
    const start = await open.read(0, START_BYTES);
    const format = formatOf(start, known);
    if (!format) return undefined;
    const found = await findLine(open, line, encodeAs('\n', format.encoding), signal);
    const bytes = await open.read(found.position, length);
    // A start that is all ASCII says nothing about the rest. The last line may end in half a character.
    const wholeLines = bytes.subarray(0, bytes.lastIndexOf('\n') + 1 || undefined);
    const { encoding } = (format.encoding === 'UTF-8' && !format.hasMark && formatOf(wholeLines, known)) || format;
    const text = decodeAs(bytes, encoding).slice(format.hasMark && found.position === 0 ? BOM.length : 0);
    return { text, encoding, line: found.line };
  });
}
