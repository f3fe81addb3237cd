// Finds the text that an edit replaces. All of it works on text whose line ends are LF, except `splice`.
interface Match {
  from: number;
  to: number;
  replacement: string;
}

export const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/** The places where `part` starts, at least `step` apart. */
function offsetsOf(text: string, part: string, step: number, limit: number): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(part); at >= 0 && places.length < limit; at = text.indexOf(part, at + step))
    places.push(at);
  return places;
}

const TAB = 4;
const indentOf = (line: string): string => line.slice(0, line.length - line.trimStart().length);
const widthOf = (line: string): number => indentOf(line).replaceAll('\t', ' '.repeat(TAB)).length;
const normalizeSpaces = (lines: string[]): string =>
  `\n${lines.map((line) => line.trim().replace(/\s+/g, ' ')).join('\n')}\n`;

/** Indents `replacement` as the file indents the lines that were `given`. Nothing if they nest differently there. */
function reindent(replacement: string, given: string[], actual: string[]): string | undefined {
  const indents = new Map<number, string>();
  for (const [index, line] of given.entries()) {
    if (!line.trim()) continue;
    const indent = indentOf(actual[index] as string);
    if ((indents.get(widthOf(line)) ?? indent) !== indent) return undefined;
    indents.set(widthOf(line), indent);
  }
  const [outer, inner] = [...indents].sort(([a], [b]) => a - b);
  if (!outer) return undefined;
  const scale = inner ? (widthOf(inner[1]) - widthOf(outer[1])) / (inner[0] - outer[0]) : 1;
  if (scale <= 0) return undefined;
  const sampleIndent = (inner ?? outer)[1];

  return replacement.replace(/(?<=^|\n)[ \t]*(?=\S)/g, (own) => {
    const width = Math.max(0, Math.round(widthOf(outer[1]) + (widthOf(own) - outer[0]) * scale));
    const fresh = (sampleIndent || own).startsWith('\t') ? '\t'.repeat(Math.ceil(width / TAB)) : ' '.repeat(width);
    return indents.get(widthOf(own)) ?? fresh;
  });
}

/** Whole lines that differ from `target` only in their indentation and in the length of their runs of spaces. */
function looseMatches(text: string, target: string, replacement: string, all: boolean, limit: number): Match[] {
  const given = target.replace(/\n$/, '').split('\n');
  const lines = text.split('\n');
  const [whole, part] = [normalizeSpaces(lines), normalizeSpaces(given)];
  let [line, from, seen] = [0, 0, 0];
  return offsetsOf(whole, part, all ? part.length - 1 : 1, limit).flatMap((place) => {
    for (; seen < place; seen = whole.indexOf('\n', seen + 1)) from += (lines[line++] as string).length + 1;
    const actual = lines.slice(line, line + given.length);
    const to = Math.min(text.length, from + actual.join('\n').length + Number(target.endsWith('\n')));
    const indented = reindent(replacement, given, actual);
    return indented === undefined ? [] : [{ from, to, replacement: indented }];
  });
}

/** The exact matches, or else the loose ones, up to `most`. With `all`, none overlaps another. */
export function findMatches(text: string, target: string, replacement: string, all: boolean, limit: number) {
  const exact = offsetsOf(text, target, all ? target.length : 1, limit);
  const matches: Match[] =
    exact.length > 0
      ? exact.map((from) => ({ from, to: from + target.length, replacement }))
      : looseMatches(text, target, replacement, all, limit);
  return { matches, loose: exact.length === 0 };
}

/** Makes the replacements in the text as it really is. Each takes the line ends of what it replaces. */
export function splice(text: string, matches: Match[]): string {
  const usualEnd = /\r?\n/.exec(text)?.[0] ?? '\n';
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
