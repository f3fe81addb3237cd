// A model writes LF, and a file keeps the line ends that it has.
import type { Match } from './matches.ts';

/** As old Macs save text. In a file with other line ends, a lone CR is content. */
const endsLinesWithCr = (file: string): boolean => file.includes('\r') && !file.includes('\n');

/** A file's text, or text that is meant for that `file`, with LF for each line end. */
export const withLf = (text: string, file = text): string =>
  text.replace(endsLinesWithCr(file) ? /\r\n?/g : /\r\n/g, '\n');

/** `text` with the line ends of the `old` text that it replaces. A text that has a CR of its own is left as it is. */
export function withLineEndsOf(old: string, text: string): string {
  if (!text.includes('\r') && endsLinesWithCr(old)) return text.replaceAll('\n', '\r');
  if (text.includes('\r') || !old.includes('\r\n')) return text;
  const lines = old.split('\n').slice(0, -1);
  const usual = lines.filter((line) => line.endsWith('\r')).length * 2 >= lines.length ? '\r\n' : '\n';
  // In a file that has both kinds, a line that stays keeps its own.
  const unusual = new Set(
    lines.filter((line) => line.endsWith('\r') !== (usual === '\r\n')).map((line) => line.replace(/\r$/, '')),
  );
  const other = usual === '\n' ? '\r\n' : '\n';
  const given = text.split('\n');
  const last = given.pop();
  return given.map((line) => line + (line && unusual.has(line) ? other : usual)).join('') + last;
}

/** Makes the replacements in the text as it really is. Each takes the line ends of what it replaces. */
export function splice(text: string, matches: Match[]): string {
  const usualEnd = /\r?\n/.exec(text)?.[0] ?? (endsLinesWithCr(text) ? '\r' : '\n');
  let [at, atWithLf] = [0, 0];
  function takeUpTo(place: number): string {
    const from = at;
    for (; atWithLf < place; atWithLf++) at += text[at] === '\r' && text[at + 1] === '\n' ? 2 : 1;
    return text.slice(from, at);
  }
  const pieces = matches.map(({ from, to, replacement }) => {
    const kept = takeUpTo(from);
    const ends = takeUpTo(to).match(/\r?\n/g) ?? [usualEnd];
    let line = 0;
    return kept + replacement.replace(/\n/g, () => ends[Math.min(line++, ends.length - 1)] as string);
  });
  return pieces.join('') + text.slice(at);
}
