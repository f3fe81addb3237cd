// Finds the text that an edit replaces. All of it works on text whose line ends are LF.
export interface Match {
  from: number;
  to: number;
  replacement: string;
}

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
    const indented = reindent(replacement, given, actual)?.split('\n');
    // A line that is only repeated keeps its own spaces.
    const kept = replacement
      .split('\n')
      .map((each, index) => (each.trim() && actual[given.indexOf(each)]) || indented?.[index]);
    return indented ? [{ from, to, replacement: kept.join('\n') }] : [];
  });
}

const unclearIndent = (): Error =>
  new Error(
    "Nothing was written: old_text leaves out some of its line's indentation, so it is not clear how far to indent the new lines. Send both texts with their full indentation.",
  );

/** An exact match may start inside its line's indentation. Taken literally, lines that it adds could leave their block. */
function exactMatch(text: string, from: number, target: string, replacement: string): Match {
  const match = { from, to: from + target.length, replacement };
  let lineStart = from;
  while (text[lineStart - 1] === ' ' || text[lineStart - 1] === '\t') lineStart--;
  const missing = lineStart === 0 || text[lineStart - 1] === '\n' ? text.slice(lineStart, from) : '';
  if (!missing || !/^[ \t]*\S/.test(target)) return match;
  // What is left of a deleted line would be added to the indentation of the next.
  if (!replacement && target.endsWith('\n')) return { ...match, from: lineStart };
  // A second line of the target has its full indentation, and so then do those of the replacement.
  if (/\n./.test(target) || !/\n.*\S/.test(replacement)) return match;

  const actual = widthOf(missing + target);
  const [, next = '', ...later] = replacement.split('\n');
  if (!indentOf(target)) {
    // Such a target usually comes with fully indented lines, which may well close the block.
    if (/^\s*[^\s)\]}<]/.test(next) && widthOf(next) < actual) throw unclearIndent();
    return match;
  }
  if (widthOf([next, ...later].find((line) => line.trim()) ?? '') === actual) throw unclearIndent();
  return { ...match, replacement: replacement.replace(/\n(?=.*\S)/g, `\n${missing}`) };
}

/** The exact matches, or else the loose ones, up to `limit`. With `all`, none overlaps another. */
export function findMatches(text: string, target: string, replacement: string, all: boolean, limit: number) {
  const exact = offsetsOf(text, target, all ? target.length : 1, limit);
  if (exact.length === 0) return { matches: looseMatches(text, target, replacement, all, limit), loose: true };
  // Several matches where one is wanted are only counted.
  const wanted = all || exact.length === 1 ? replacement : '';
  return { matches: exact.map((from) => exactMatch(text, from, target, wanted)), loose: false };
}
