import { styleText } from 'node:util';
import { printable } from '../../../../shared/util/printable.ts';
import { headline } from '../../../../shared/util/text.ts';

type Style = Parameters<typeof styleText>[0];

const hasColours = process.stderr.isTTY && process.stderr.hasColors();

/** Text from a person, a model or a tool. All of it passes through here, so that it cannot drive the terminal. */
export const safe = (text: string): string => printable(text).replaceAll('\r\n', '\n').replaceAll('\t', '    ');

/** The start of such text, on one line. */
export const safeLine = (text: string, length = 200): string => safe(headline(text, length));

/** Each line is styled by itself, so that lines can be indented or left out. Without a terminal nothing is styled. */
export const paint = (style: Style, text: string): string =>
  hasColours ? text.replace(/.+/g, (line) => styleText(style, line, { validateStream: false })) : text;

export const dim = (text: string): string => paint('dim', text);

const MEMBER_COLOURS = ['cyan', 'magenta', 'blue', 'yellow', 'green'] as const;

/** An agent's name, always in the same colour. */
export function nameOf(agent: string): string {
  const sum = [...agent].reduce((total, character) => total + character.charCodeAt(0), 0);
  return paint(['bold', MEMBER_COLOURS[sum % MEMBER_COLOURS.length] ?? 'cyan'], safeLine(agent));
}

const more = (count: number): string => dim(`… ${count} more ${count === 1 ? 'line' : 'lines'}`);

export const firstLines = (lines: string[], most: number): string[] =>
  lines.length > most ? [...lines.slice(0, most - 1), more(lines.length - most + 1)] : lines;

export const lastLines = (lines: string[], most: number): string[] =>
  lines.length > most ? [more(lines.length - most + 1), ...lines.slice(lines.length - most + 1)] : lines;

/** A unified diff in colour, without the file names above its first hunk. */
export function diffLines(diff: string): string[] {
  const lines = safe(diff).trimEnd().split('\n');
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  return lines.slice(Math.max(firstHunk, 0)).map((line) => {
    if (line.startsWith('+')) return paint('green', line);
    if (line.startsWith('-')) return paint('red', line);
    return line.startsWith(' ') ? line : dim(line);
  });
}
