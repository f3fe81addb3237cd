import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

/** Wrapping measures each word, which takes too long for a line such as a minified file. The terminal wraps that. */
const LONGEST_WRAPPED = 10_000;

/** Breaks a line between words. Its indentation holds for every row. */
export function wrap(line: string, width: number): string[] {
  if (line.length > LONGEST_WRAPPED || stringWidth(line) <= width) return [line];
  const words = line.trimStart();
  const indent = ' '.repeat(Math.min(line.length - words.length, Math.floor(width / 2)));
  const rows = wrapAnsi(words, Math.max(width - indent.length, 2), { hard: true }).split('\n');
  return rows.map((row) => indent + row);
}

/** Puts `lead` before the first row, and as much space before the others. */
export function hang(lead: string, rows: string[]): string[] {
  const space = ' '.repeat(stringWidth(lead));
  return rows.map((row, index) => (index === 0 ? lead + row : row && space + row));
}
