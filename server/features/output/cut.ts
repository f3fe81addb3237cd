// How much of any text a model is shown at once.
export const MAX_LINES = 2000;
/** Leaves room within 50 KB for the notes around the text. */
export const MAX_BYTES = 50_000;
const WITH_NOTES = { lines: MAX_LINES + 10, bytes: 50 * 1024 };

const encoder = new TextEncoder();

/** Where the line that is `count` lines after `from` starts, or the end of the text. */
function skipLines(text: string, from: number, count: number): number {
  let at = from;
  for (let line = 0; line < count && at < text.length; line++) at = text.indexOf('\n', at) + 1 || text.length;
  return at;
}

function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

const countLines = (text: string): number => countLineEnds(text) + (text === '' || text.endsWith('\n') ? 0 : 1);

/** The start of `text` within both limits: whole lines, or else whole characters of its first line. */
function startOf(text: string, lines: number, bytes: number): string {
  const start = text.slice(0, skipLines(text, 0, lines));
  if (start.length * 3 <= bytes) return start;
  const { read } = encoder.encodeInto(start, new Uint8Array(bytes));
  return read === start.length ? start : start.slice(0, start.lastIndexOf('\n', read - 1) + 1 || read);
}

function endOf(text: string, lines: number, bytes: number): string {
  const last = Buffer.from(text.slice(-bytes)).subarray(-bytes);
  const end = last.toString().replace(/^\uFFFD+/, '');
  return end.slice(skipLines(end, 0, countLines(end) - lines));
}

/** Whether `text` is no more than one page with its notes. */
export const fits = (text: string): boolean => startOf(text, WITH_NOTES.lines, WITH_NOTES.bytes).length === text.length;

export const withNote = (text: string, note: string): string =>
  `${text}${text === '' || text.endsWith('\n') ? '' : '\n'}[${note}]`;

export interface Window {
  /** The first line. Line -1 is the last. */
  offset?: number;
  limit?: number;
  column?: number;
  /** If the text is only a stretch of a file, the number there of its first line. */
  startsAt?: number;
}

export interface Page {
  shown: string;
  /** The part of the text that is shown. `to` is infinite when that part reaches the end. */
  from: number;
  to: number;
}

/** One page of `text`, which tells how to read on in `path` if there is more. */
export function pageOf(text: string, path: string, { offset, limit, column, startsAt }: Window): Page {
  const first = offset && offset < 0 ? Math.max(countLines(text) + offset + 1, 1) : offset || 1;
  const lineStart = skipLines(text, 0, first - 1);
  if (first > 1 && lineStart === text.length) {
    return { shown: `[Nothing at line ${first}: ${path} ends at line ${countLines(text)}.]`, from: Infinity, to: 0 };
  }
  const from = Math.min(lineStart + (column || 1) - 1, skipLines(text, lineStart, 1));
  if (from > lineStart && from === skipLines(text, lineStart, 1)) {
    throw new Error(`Line ${startsAt ?? first} ends before column ${column}. Leave out column.`);
  }
  const part = startOf(text.slice(from), Math.min(limit ?? MAX_LINES, MAX_LINES), MAX_BYTES);
  const to = from + part.length;
  if (to === text.length) return { shown: part, from, to: Infinity };
  const next = `offset ${(startsAt ?? first) + countLineEnds(part)}${part.endsWith('\n') ? '' : ` and column ${to - lineStart + 1}`}`;
  const extent = startsAt ? '' : `, up to line ${countLines(text)}`;
  const note = `More follows${extent}. Continue with read_file, path ${path}, ${next}.`;
  return { shown: withNote(part, note), from, to };
}

export const isOnePage = (text: string): boolean => startOf(text, MAX_LINES, MAX_BYTES) === text;

/** The start and end of a text that is too long, of which `head` and `tail` are enough. */
export function endsOf(head: string, tail: string, howToRead: (offset: number) => string): string {
  // A failure is usually explained last.
  const start = startOf(head, MAX_LINES * 0.2, MAX_BYTES * 0.2);
  const end = endOf(tail, MAX_LINES * 0.8 - 2, MAX_BYTES * 0.8);
  return `${withNote(start, `The middle is left out. ${howToRead(countLineEnds(start) + 1)}`)}\n${end}`;
}
